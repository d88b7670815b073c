# REQUIRES: torch, slow
# RUN: %with_torch %s
# GPU: env DEVICE=cuda %with_torch %s
"""`watch`, eagerly and under CUDA graphs, and the plans that it shares with print_tensor."""

import copy
import subprocess
import unittest
from collections import OrderedDict

import torch
from debug_print import options, print_tensor, step, watch
from recording import DEVICE, Case, line, on_gpu, run
from torch import nn

NAN = float("nan")


class Root(nn.Module):
    def forward(self, x):
        return (x + 0).sqrt() * 2


ROOT_LINE = line() - 3


def network():
    torch.manual_seed(1)
    inner = nn.Sequential(OrderedDict(relu=nn.ReLU(inplace=True), root=Root()))
    layers = OrderedDict(first=nn.Linear(4, 4), inner=inner, last=nn.Linear(4, 2))
    return nn.Sequential(layers).to(DEVICE)


def faulty():
    model = network()
    model.inner.relu = nn.Identity()
    return model


def batch():
    return torch.linspace(-2, 2, 12, device=DEVICE).reshape(3, 4)


class Watch(Case):
    def test_values_names_and_roles(self):
        model, x = nn.Sequential(OrderedDict(fc=nn.Linear(4, 2, False))).to(DEVICE), batch()
        with self.records() as records, watch(model):
            y = model(x.requires_grad_())
            (y * 3).sum().backward()
        model(x).sum().backward()
        model.zero_grad()
        x.grad = None
        (model(x) * 3).sum().backward()
        expected = {"Sequential.input": x, "fc.input": x, "fc.output": y, "Sequential.output": y}
        threes = torch.full_like(y, 3)
        expected |= {"Sequential.grad_output": threes, "fc.grad_output": threes}
        expected |= {"fc.grad_input": x.grad, "Sequential.grad_input": x.grad}
        self.expect(records, expected | {"fc.weight.grad": model.fc.weight.grad})
        summary = subprocess.check_output(
            ["debug-print", "summary", records[0].fields["path"]], text=True
        )
        roles = {"Sequential.input": "input", "fc.output": "intermediate"}
        roles |= {"Sequential.output": "output", "fc.weight.grad": "gradient"}
        for name, role in roles.items():
            self.assertRegex(summary, rf"{name} +f32 +\(\d, \d\) +\d+ +{role} ")

    def test_results_and_model_stay_the_same(self):
        torch.manual_seed(2)
        layer = nn.TransformerEncoderLayer(16, 2, 32, batch_first=True).to(DEVICE).eval()
        x, call = torch.randn(2, 5, 16, device=DEVICE), nn.Module.__call__
        with torch.no_grad():
            plain = layer(x)
            with self.records() as records, watch(layer, "nan") as watched:
                self.assertTrue(torch.equal(layer(x), plain))
                copy.deepcopy(layer)(x * NAN)
        self.assertEqual((records, watched.first_offender()), ([], None))
        self.assertIs(nn.Module.__call__, call)

    def test_first_module_of_each_pass(self):
        for mode in (torch.enable_grad, torch.inference_mode):
            model = faulty()
            with self.records() as records, watch(model, "nan") as watched, mode():
                model(batch())
                model(batch() * NAN)
            self.assertEqual([r.name for r in records], ["inner.root.output", "Sequential.input"])
            self.assertEqual(watched.first_offender(), "inner.root.output")

    def test_a_write_between_modules_is_seen(self):
        class Parent(nn.Module):
            def forward(self, x):
                return self.b(input=self.a(x).mul_(NAN))

        model = Parent()
        model.a, model.b = nn.Tanh(), nn.Tanh()
        with self.records() as records, watch(model, "nan"):
            model(batch())
        self.assertEqual([(r.name, r.line) for r in records], [("b.input.input", line() - 6)])

    def test_backward(self):
        model = network()
        with self.records() as records, watch(model, "nonfinite"):
            model(batch()).sum().backward()  # the root's slope at zero is infinite
        self.assertEqual([r.name for r in records], ["inner.root.grad_input"])

    def test_operators(self):
        for model, name in [(faulty(), "aten.sqrt"), (network(), "SqrtBackward0/aten.div")]:
            with self.records() as records, watch(model, "nonfinite", operators=True):
                model(batch()).sum().backward()
            self.assertEqual(
                [(r.name, r.line) for r in records], [(f"inner.root/{name}", ROOT_LINE)]
            )

    def test_finds_the_first_element_in_any_layout(self):
        model = nn.Identity()
        views = [lambda x: x, lambda x: x.t(), lambda x: x[1:, 3::2], lambda x: x.flatten()[1:]]
        types = (torch.float32, torch.bfloat16, torch.float16, torch.float64, torch.complex64)
        for dtype in (*types, torch.float8_e5m2):
            expected = []
            with self.records(edge=1) as records, watch(model, "nan"):
                for places in ([], [(700, 5), (1, 999), (600, 7)], [(1000, 1001)]):
                    x = torch.ones(1001, 1002, device=DEVICE)
                    x[2, 3] = float("inf")
                    for place in places:
                        x[place] = NAN
                    for view in views:
                        model(view(x.to(dtype)))
                        expected += view(x).isnan().nonzero()[:1].tolist()
            found = [r.fields["remark"].partition(" at ")[2] for r in records]
            self.assertEqual(found, list(map(str, expected)), dtype)

    def test_each_pass_is_checked_as_itself(self):
        self.addCleanup(step, None)
        model, kept = nn.Identity(), []

        def call(number, x):
            kept.append(x)  # so that each has another address
            x[number % 3, 1] = NAN
            step(number)
            model(x)

        with self.records(name="*input", hit=[0, 1, "3-"]) as records, watch(model, "nan"):
            for number in range(4):
                call(number, batch())
            with options(name="other"):
                call(4, batch())
            call(5, batch().half())
            call(6, batch().t().contiguous().t())
            call(7, batch().t().contiguous().t())
        found = [(r.step, r.hit, r.address, r.dtype, r.stride, r.fields["remark"]) for r in records]
        expected = [
            (n, hit, kept[n].data_ptr(), "f16" if n == 5 else "f32", kept[n].stride())
            + (f"offender=nan at [{n % 3}, 1]",)
            for n, hit in [(0, 0), (1, 1), (3, 3), (5, 4), (6, 5), (7, 6)]
        ]
        self.assertEqual(found, expected)

    def test_bounds_and_filters(self):
        model, x = network(), batch()
        x[1, 2] = 1e6
        with self.records() as records, watch(model, ["nan", "abs>65504"]):
            model(x)
            with options(name="inner*"):
                model(x)
        self.assertEqual([r.name for r in records], ["Sequential.input", "inner.input"])

    def test_stop(self):
        program = f"""
            import torch
            model = torch.nn.Tanh()
            with dp.watch(model, "nan", stop=True) as watched:
                model(torch.tensor(float("nan"), device="{DEVICE}"))
                watched.first_offender()
            print("went on")
        """
        printed, messages = run(program, status=1)
        self.assertRegex(printed, r"^Tanh.input = nan .*\n$")
        self.assertIn("Tanh.input is the first to offend", messages)

    def test_compiled_code_is_left_alone(self):
        model = faulty()
        compiled = torch.compile(model, fullgraph=True, backend="eager")
        with self.assertWarnsRegex(RuntimeWarning, "saw no call"), watch(model, "nan"):
            compiled(batch())
        model.inner = torch.compile(model.inner, fullgraph=True, backend="eager")
        with self.assertWarnsRegex(RuntimeWarning, "only the inputs and outputs of inner"):
            with self.records() as records, watch(model, "nan"):
                model(batch())
        self.assertEqual([r.name for r in records], ["inner.output"])

    def test_a_scripted_module_is_named(self):
        model = faulty()
        model.inner = torch.jit.script(model.inner)
        with self.assertWarnsRegex(RuntimeWarning, "only the inputs and outputs of inner"):
            with self.records() as records, watch(model, "nan"):
                model(batch())
        self.assertEqual([r.name for r in records], ["inner.output"])

    def test_wrong_arguments(self):
        model, raises = network(), self.assertRaisesRegex
        raises(TypeError, "^model must", watch, print)
        raises(ValueError, "^trigger=nna is not valid", watch, model, "nna")
        raises(TypeError, "^operators must", watch, model, operators="yes")
        raises(ValueError, "^stop needs a trigger", watch, model, stop=True)
        with watch(model, "nan"):
            raises(ValueError, "^model, .* watched already", watch(model.inner).__enter__)
            model(batch())

    @on_gpu
    def test_no_wait(self):
        model, x = faulty(), batch()
        with self.records() as records:
            for _ in range(2):  # the first pass loads the kernels
                torch.cuda.synchronize()
                torch.cuda._sleep(1_000_000_000)
                slept = torch.cuda.current_stream().record_event()
                with watch(model, "nan"):
                    model(x).sum().backward()
            self.assertFalse(slept.query())
        self.assertEqual([r.name for r in records], ["inner.root.output"] * 2)

    @on_gpu
    def test_graph(self):
        model, x = nn.Sequential(Root(), nn.Linear(4, 2)).cuda(), batch().abs() + 1
        x.requires_grad_()
        with torch.cuda.stream(stream := torch.cuda.Stream()):
            model(x).sum().backward()
        for trigger in ("nonfinite", None):
            graph = torch.cuda.CUDAGraph()
            with self.records() as records:
                with watch(model, trigger), torch.cuda.graph(graph, stream=stream):
                    model(x).sum().backward()
                for value in (1, -1, 4, 0):
                    x.detach()[2, 1] = value
                    graph.replay()
            if trigger:
                found = [(r.name, r.replay) for r in records]
                self.assertEqual(found, [("0.output", 1), ("0.grad_input", 3)])
            else:
                roots = [r.values[2, 1] for r in records if r.name == "0.output"]
                self.assertEqual(str(list(map(float, roots))), "[2.0, nan, 4.0, 0.0]")

    @on_gpu
    def test_graph_sees_a_write_that_pytorch_does_not_count(self):
        class Parent(nn.Module):
            def forward(self, x):
                y = self.child(x)
                if self.writes:
                    y.data.copy_(source)
                return y

        class Copy(nn.Module):
            def forward(self, x):
                return x.clone()  # in a graph, this is no kernel

        model, x, source = Parent(), batch(), batch()
        model.child = Copy()
        for model.writes, expected in [(True, ["Parent.output"]), (False, [])]:
            graph = torch.cuda.CUDAGraph()
            with self.records() as records:
                with watch(model, "nan"), torch.cuda.graph(graph):
                    model(x)
                for value in (0, NAN):
                    source[1, 1] = value
                    graph.replay()
            self.assertEqual([r.name for r in records], expected)


class Repeats(Case):
    """A line that has twice had tensors of one layout keeps a plan for the next."""

    def test_each_tensor_is_read_as_itself(self):
        ramp = torch.arange(64, device=DEVICE, dtype=torch.uint8)
        tensors = [ramp[start : start + 16] for start in (0, 16, 32, 1, 2, 3, 48)]
        tensors += [ramp[:16].view(torch.int8), ramp[:32:2], ramp[:16].cpu(), ramp[:16]]
        with self.records() as records:
            for x in tensors:
                print_tensor(x, "x")
        records.sort(key=lambda record: record.hit)  # the host's own do not wait for the GPU
        self.expect(records, [("x", x) for x in tensors])
        found = [(r.hit, r.address) for r in records]
        self.assertEqual(found, [(hit, x.data_ptr()) for hit, x in enumerate(tensors)])

    def test_what_has_become_unreadable_is_not_read(self):
        whole = torch.ones(8, dtype=torch.complex64, device=DEVICE)
        x = whole[4:]
        with self.records() as records:
            for turn in range(5):
                if turn == 4:
                    whole.untyped_storage().resize_(40)
                print_tensor(x.conj() if turn == 3 else x, "x")
        unread = sorted((r.hit, r.not_read is not None) for r in records)
        self.assertEqual(unread, [(hit, hit >= 3) for hit in range(5)])


unittest.main()
