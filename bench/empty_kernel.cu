// A library with one launch, so that a process can hold both its builds.
namespace {
__global__ void annotated(int value) { [[debug_print(value)]]; }
} // namespace

extern "C" void launch_annotated() { annotated<<<1, 1>>>(1); }
