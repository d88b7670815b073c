"""Runs the extension of graph.cu on a side stream, and then in a graph."""

import sys

import debug_print
import torch

torch.ops.load_library(sys.argv[1])
x = torch.zeros(2, 2, device="cuda")
values = torch.arange(4.0, device="cuda").reshape(2, 2)
torch.cuda.synchronize()


def step():
    y = torch.ops.demo.doubled(x.t())
    debug_print.print_tensor(y.to(torch.bfloat16), "python")
    return y


def run_eagerly():
    with torch.cuda.stream(torch.cuda.Stream()):
        # A dump on any other stream would come before the copy.
        torch.cuda._sleep(200_000_000)
        x.copy_(values)
        y = step()
    torch.cuda.synchronize()
    print("eager:", y.tolist(), flush=True)


def replay():
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = step()
    print("captured", flush=True)
    for offset in (1, 2):
        x.copy_(values + offset)
        graph.replay()
        torch.cuda.synchronize()
        print("replayed:", y.tolist(), flush=True)


if sys.argv[2] == "eager":
    run_eagerly()
replay()
