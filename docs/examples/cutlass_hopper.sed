# The annotations of cutlass_hopper.cu: in the producer's loop, in the consumers', and on their result.
s/int write_stage = .*;/& [[debug_print(write_stage)]];/
s/int read_stage = .*;/& [[debug_print::when(blockIdx.x + blockIdx.y == 0 \&\& threadIdx.x == 128), debug_print("a_tile", sA(_, _, read_stage))]];/
s/^ *auto thread_mma = .*;/& auto places = tiled_mma.get_slice(thread_idx).partition_C(make_identity_tensor(take<0, 2>(TileShape{}))); [[using debug_print: at(exit), coords(places)]] [[debug_print("accum")]] auto\& result = accum;/
