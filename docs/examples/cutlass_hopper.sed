# The annotations of cutlass_hopper.cu: in the producer's loop, in the consumers', and on the
# accumulator once the last wgmma has been waited for.
s/int write_stage = .*;/& [[debug_print(write_stage)]];/
s/int read_stage = .*;/& [[debug_print::when(blockIdx.x + blockIdx.y == 0 \&\& threadIdx.x == 128), debug_print("a_tile", sA(_, _, read_stage))]];/
s|^ *// Update starting mainloop pipeline state for the next tile|auto places = tiled_mma.get_slice(mma_thread_idx).partition_C(make_identity_tensor(take<0, 2>(TileShape{}))); [[debug_print::coords(places), debug_print("accum", accumulators)]]; &|
