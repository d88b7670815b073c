"""NVRTC and the driver through ctypes, as small JIT compilers use them."""

import ctypes
import os
from dataclasses import dataclass


@dataclass
class Compiled:
    status: int
    log: str
    ptx: str = ""
    cubin: bytes = b""
    lowered: tuple = ()


def strings(texts):
    return (ctypes.c_char_p * len(texts))(
        *(t if isinstance(t, bytes) else t.encode() for t in texts)
    )


class Nvrtc:
    def __init__(self):
        self.library = ctypes.CDLL(os.environ.get("NVRTC", "libnvrtc.so"))

    def result(self, program, part):
        size = ctypes.c_size_t()
        getattr(self.library, f"nvrtcGet{part}Size")(program, ctypes.byref(size))
        data = ctypes.create_string_buffer(size.value)
        getattr(self.library, f"nvrtcGet{part}")(program, data)
        return data.raw

    def compile(self, source, options=("-arch=sm_90",), headers=(), expressions=(), name="k.cu"):
        headers = dict(headers)
        program = ctypes.c_void_p()
        (source, name), texts = strings([source, name]), strings(list(headers.values()))
        self.library.nvrtcCreateProgram(
            ctypes.byref(program), source, name, len(headers), texts, strings(list(headers))
        )
        for expression in expressions:
            self.library.nvrtcAddNameExpression(program, expression.encode())
        status = self.library.nvrtcCompileProgram(program, len(options), strings(options))
        made = Compiled(status, self.result(program, "ProgramLog").decode().rstrip("\0"))
        if status == 0:
            made.ptx = self.result(program, "PTX").decode().rstrip("\0")
            made.cubin = self.result(program, "CUBIN")
            for expression in expressions:
                lowered = ctypes.c_char_p()
                self.library.nvrtcGetLoweredName(
                    program, expression.encode(), ctypes.byref(lowered)
                )
                made.lowered += (lowered.value.decode(),)
        self.library.nvrtcDestroyProgram(ctypes.byref(program))
        return made


class Driver:
    def __init__(self):
        self.library = ctypes.CDLL("libcuda.so.1")
        context = ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)

    def call(self, name, *arguments):
        status = getattr(self.library, name)(*arguments)
        assert status == 0, f"{name} gave {status}"

    def architecture(self):
        major, minor = ctypes.c_int(), ctypes.c_int()
        self.call("cuDeviceComputeCapability", ctypes.byref(major), ctypes.byref(minor), 0)
        return f"sm_{major.value}{minor.value}"

    def run(self, image, name, values, threads):
        """Launches a kernel that takes an array of floats, and returns what that then holds."""
        module, function, address = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_uint64()
        data = (ctypes.c_float * len(values))(*values)
        size = ctypes.c_size_t(ctypes.sizeof(data))
        self.call("cuModuleLoadData", ctypes.byref(module), image)
        self.call("cuModuleGetFunction", ctypes.byref(function), module, name.encode())
        self.call("cuMemAlloc_v2", ctypes.byref(address), size)
        self.call("cuMemcpyHtoD_v2", address, data, size)
        arguments = (ctypes.c_void_p * 1)(ctypes.addressof(address))
        self.call("cuLaunchKernel", function, 1, 1, 1, threads, 1, 1, 0, None, arguments, None)
        self.call("cuMemcpyDtoH_v2", data, address, size)
        self.call("cuModuleUnload", module)
        return list(data)
