# REQUIRES: torch, slow
# RUN: rm -rf %t && mkdir %t && cd %t && %with_torch %s model
# RUN: cd %t && %with_torch %source/docs/examples/find_layer.py model | FileCheck %s
# RUN: rm -rf %t
# GPU: rm -rf %t && mkdir %t && cd %t && %with_torch %s model
# GPU: cd %t && %with_torch %source/docs/examples/find_layer.py model | FileCheck %s
# CHECK: name=transformer.h.2.mlp.act.output, {{.*}} offender={{-?}}nan at [0, 0, 77], at=modeling_gpt2.py
# CHECK-NOT: name=
# CHECK: name=transformer.h.2.mlp.act/aten.exp, {{.*}} offender=inf at [0, 0, 77], at=find_layer.py:12
# CHECK-NOT: name=
# CHECK: largest input: {{59|60}}.
"""Saves a small GPT-2 with one huge activation, as the trained one has, for the manual's example."""

import sys

import torch
import transformers

torch.manual_seed(0)
model = transformers.GPT2LMHeadModel(transformers.GPT2Config(n_layer=4, n_embd=48))
with torch.no_grad():
    model.transformer.h[2].mlp.c_fc.bias[77] = 60
model.save_pretrained(sys.argv[1])
