"""Gives a test what the Python module has dumped."""

import contextlib
import inspect
import os
import subprocess
import sys
import tempfile
import unittest
import warnings

import debug_print
import numpy as np

DEVICE = os.environ.get("DEVICE", "cpu")
on_gpu = unittest.skipUnless(DEVICE == "cuda", "needs a GPU")


def line():
    return inspect.stack(0)[1].lineno


def run(program, status=0, **variables):
    """In a process of its own. Returns stdout and stderr."""
    source = "import debug_print as dp\n" + inspect.cleandoc(program)
    done = subprocess.run(
        [sys.executable, "-B", "-c", source],
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stderr
    return done.stdout, done.stderr


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = folder.name

    def new_path(self):
        return f"{self.folder}/größe {len(os.listdir(self.folder))}"

    @contextlib.contextmanager
    def records(self, **options):
        """The list is filled at the block's end."""
        path, found = self.new_path(), []
        with debug_print.options(trace=path, **options):
            yield found
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*no records")
            found += debug_print.load(path)

    @contextlib.contextmanager
    def text(self, **options):
        path, found = self.new_path(), []
        open(path, "w").close()
        with debug_print.options(output=path, **options):
            yield found
        with open(path) as file:
            found += file.read().splitlines()

    def expect(self, records, expected):
        """By name and in order, from a dict or a list of pairs."""
        pairs = list(expected.items() if isinstance(expected, dict) else expected)
        self.assertEqual([r.name for r in records], [name for name, _ in pairs])
        for record, (name, values) in zip(records, pairs, strict=True):
            if hasattr(values, "detach"):
                values = values.detach().cpu().double().numpy()
            self.assertEqual(record.shape, np.shape(values), name)
            wide = complex if np.iscomplexobj(values) else float
            np.testing.assert_array_equal(
                record.values.astype(wide), np.asarray(values).astype(wide), name
            )
