"""Checks this process's own trace against PyTorch's tensors, and against what torch.save kept."""

import os
from unittest import TestCase

import debug_print
import torch

trace = os.environ["DEBUG_PRINT_TRACE"]
x = torch.linspace(-3, 3, 12, device=os.environ.get("DEVICE")).reshape(3, 4)
types = (torch.float16, torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2, torch.complex128)
tensors = {str(dtype): x.to(dtype).t() for dtype in (*types, torch.bool, torch.int16)}
tensors["gradient"] = x.clone().requires_grad_() * 2
for name, tensor in tensors.items():
    debug_print.print_tensor(tensor, name)
assert debug_print.assert_close(trace, tensors, atol=0)["counts"]["pairs"] == len(tensors)

torch.save({"torch": {"bfloat16": x.t(), "float16": x.t() * 2}}, f"{trace}.pt")
saved = torch.load(f"{trace}.pt", weights_only=True)
debug_print.assert_close(trace, saved, "torch.bfloat16")
with TestCase().assertRaisesRegex(AssertionError, "first out of line: torch.float16"):
    debug_print.assert_close(trace, saved)
