"""GPT-2 with a GELU of our own gives NaNs. Which layer makes the first, and by which operator?"""

import sys

import debug_print
import torch
from transformers import AutoModelForCausalLM


class OurGelu(torch.nn.Module):  # type: ignore[misc]
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        e = torch.exp(1.5957691 * (x + 0.044715 * x**3))
        return x * e / (e + 1)


device = "cuda" if torch.cuda.is_available() else "cpu"
name = sys.argv[1] if len(sys.argv) > 1 else "openai-community/gpt2"
model = AutoModelForCausalLM.from_pretrained(name).to(device).eval()
for block in model.transformer.h:
    block.mlp.act = OurGelu()
tokens = torch.tensor([[464, 2068, 7586, 21831]], device=device)  # The quick brown fox
debug_print.options(edge=1)

with debug_print.watch(model, trigger="nan") as watch:
    model(tokens)
layer = str(watch.first_offender()).removesuffix(".output")

with debug_print.watch(model, trigger="nonfinite", operators=True):
    model(tokens)

with debug_print.options(trace="layer.trace", name=f"{layer}.*"), debug_print.watch(model):
    model(tokens)
print("largest input:", debug_print.load("layer.trace")[f"{layer}.input"].values.max())
