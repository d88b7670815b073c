# REQUIRES: torch, slow
# RUN: %with_torch %s
# GPU: env DEVICE=cuda %with_torch %s
"""print_tensor under torch.compile, on streams, in graphs and in backward."""

import unittest

import torch
from debug_print import assert_close, options, print_tensor, step
from recording import DEVICE, Case, line, on_gpu, run

MODES = ["default", "reduce-overhead"] if DEVICE == "cuda" else ["default"]


def ramp(start=0):
    return torch.arange(start, start + 6.0, device=DEVICE).reshape(2, 3)


class Doubled(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        print_tensor(x, "forward")
        return x * 2

    @staticmethod
    def backward(context, gradient):
        print_tensor(gradient, "backward")
        return gradient * 2


class Compiled(Case):
    def setUp(self):
        super().setUp()
        torch.compiler.reset()

    def test_each_call_prints_with_no_graph_break(self):
        def work(x):
            y = x + 1
            print_tensor({"y": y, "more": [y.t() * 2, None]}, "a")
            y.mul_(3)
            print_tensor(y, "b")
            return y + 1

        first = line() - 5
        for mode in MODES:
            compiled, expected = torch.compile(work, fullgraph=True, mode=mode), []
            with self.records() as records:
                for i in range(4):
                    x = ramp(i)
                    torch.testing.assert_close(compiled(x), (x + 1) * 3 + 1)
                    expected += [("a.y", x + 1), ("a.more[0]", (x + 1).t() * 2), ("b", x * 3 + 3)]
            self.expect(records, expected)
            self.assertEqual(
                {(r.file, r.line - first) for r in records}, {(__file__, 0), (__file__, 2)}
            )
            self.assertEqual(records[-1].replay is not None, mode == "reduce-overhead")

    def test_backward(self):
        def loss(x):
            return (Doubled.apply(x + 1) ** 2).sum()

        for work in [loss] + [torch.compile(loss, fullgraph=True, mode=mode) for mode in MODES]:
            expected = []
            with self.records() as records:
                for i in range(4):
                    x = ramp(i).requires_grad_()
                    work(x).backward()
                    torch.testing.assert_close(x.grad, (x + 1) * 8)
                    expected += [("forward", x + 1), ("backward", (x + 1) * 4)]
            self.expect(records, expected)

    def test_options_reach_a_compiled_function(self):
        @torch.compile(fullgraph=True, dynamic=True, backend="aot_eager")
        def work(x):
            print_tensor([x, 1.5, "text"], "x")

        with self.records() as records:
            with options(enabled=False):
                work(ramp())
            work(ramp(1).t())
        records.sort(key=lambda record: record.name)  # the host's do not wait for the GPU's
        self.expect(records[:2], {"x[0]": ramp(1).t(), "x[1]": 1.5})
        self.assertEqual([r.not_read is None for r in records], [True, True, False])

    def test_off_leaves_the_graph_plain(self):
        program = """
            import torch
            def show(graph, inputs):
                print("debug_print" in graph.code)
                return graph
            torch.compile(lambda x: dp.print_tensor(x) or x + 1, fullgraph=True, backend=show)(torch.ones(()))
        """
        self.assertEqual(run(program, DEBUG_PRINT="0")[0], "False\n")
        self.assertRegex(run(program)[0], r"^True\ntensor = 1.0000  \(<string>:6\)")


@on_gpu
class Streams(Case):
    def test_current_stream_and_no_wait(self):
        x, values, stream = ramp() * 0, ramp(), torch.cuda.Stream()
        with self.records() as records, torch.cuda.stream(stream):
            print_tensor(x, "before")
            torch.cuda.synchronize()
            torch.cuda._sleep(500_000_000)
            x.copy_(values)
            print_tensor(x, "after")
            x.zero_()
            self.assertFalse(stream.query())
        self.expect(records, {"before": values * 0, "after": values})

    def test_queued_work_keeps_its_options_and_step(self):
        self.addCleanup(step, None)
        x = ramp()
        with self.text(format="compact") as lines:
            torch.cuda._sleep(100_000_000)
            print_tensor(x, "a")
            with options(format="stats"):
                for number in range(2):
                    step(number)
                    torch.cuda._sleep(100_000_000)
                    print_tensor(x, "b")
        self.assertRegex("\n".join(lines), r"\n\[\[0.0000, .*\n.*step=0\nstats.*\n.*step=1\nstats")

    def test_a_replay_follows_the_step(self):
        self.addCleanup(step, None)
        x, graph = ramp(), torch.cuda.CUDAGraph()
        with self.records(step=[1, 3]) as records:
            with torch.cuda.graph(graph):
                print_tensor(x.add_(1), "x")
                with options(enabled=False):
                    print_tensor(x, "left out")
            for number in range(5):
                step(number)
                graph.replay()
        self.expect(records, [("x", ramp(2)), ("x", ramp(4))])
        self.assertEqual([(r.step, r.replay) for r in records], [(1, 1), (3, 3)])

    def test_first_use_inside_a_capture(self):
        program = """
            import torch
            x, graph = torch.ones((), device="cuda"), torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph), dp.options(name="x"):
                dp.print_tensor(x + 1, "x")
            graph.replay()
        """
        self.assertRegex(run(program)[0], r"^x = 2.0000 .*replay=0")

    def test_assert_close(self):
        path, x = self.new_path(), torch.randn(300, 500, device="cuda")
        with options(trace=path):
            torch.cuda._sleep(100_000_000)
            print_tensor(x.bfloat16().t(), "x")
            assert_close(path, {"x": x.t()})
            with self.assertRaisesRegex(AssertionError, "first out of line: x"):
                assert_close(path, {"x": x.t() * 1.5})


unittest.main()
