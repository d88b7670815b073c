"""Hands each kind of CPU tensor to the Python module, or to the extension that is named."""

import sys
import warnings

import debug_print
import torch
from torch._subclasses import FakeTensorMode

warnings.simplefilter("ignore")
show = debug_print.print_tensor
if len(sys.argv) > 1:
    torch.ops.load_library(sys.argv[1])
    show = torch.ops.host.show

ramp = torch.arange(12).reshape(3, 4)
show(ramp.t()[1:3, ::2], "view")
show(torch.tensor([1.5], requires_grad=True).expand(2), "gradient")
show(torch.tensor(7, dtype=torch.int8), "scalar")
show(torch.empty(0, 3), "empty")
for dtype in (torch.float16, torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2, torch.float64):
    show(torch.tensor([0.5, -3]).to(dtype), "floats")
show(torch.tensor([0x21, 0xF7], dtype=torch.uint8).view(torch.float4_e2m1fn_x2), "pairs")

number = torch.tensor([1 + 2j])
show(number.conj(), "conjugated")
show(number.conj().imag, "negated")
show(ramp.to_sparse(), "sparse")
show(ramp.to_sparse_csr(), "compressed")
show(torch.nested.nested_tensor([torch.ones(1), torch.ones(2)]), "nested")
show(torch.empty(2, 5, device="meta"), "meta")
show(FakeTensorMode().from_tensor(ramp), "fake")
show(torch.quantize_per_tensor(torch.ones(2), 0.1, 0, torch.qint8), "quantized")
torch.vmap(lambda row: show(row, "batched") or row)(ramp)
shrunk = torch.ones(64)
shrunk.untyped_storage().resize_(16)
show(shrunk, "shrunk")

lazy = torch._lazy_clone(ramp[1])
show(lazy, "clone")
print("still shared:", torch._C._is_cow_tensor(lazy), flush=True)

if len(sys.argv) > 1:
    print("result:", torch.ops.host.doubled(torch.tensor([[1.0, 2.0]])).tolist())
else:
    show(torch.tensor(7), "größe", print_ptr=True)
    try:
        show("text")
    except TypeError as error:
        print(error)
