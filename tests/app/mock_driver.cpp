// Stands in for NVIDIA's libcuda.so.1. MOCK_DRIVER_ERROR is the code that it gives on starting; with 0 it reports one
// GPU.
#include <cstdio>
#include <cstdlib>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuInit(unsigned /*flags*/) {
    return static_cast<int>(std::strtol(std::getenv("MOCK_DRIVER_ERROR"), nullptr, 10));
}

int cuGetErrorName(int code, const char** name) {
    *name = code == 100 ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH";
    return 0;
}

int cuDeviceGetCount(int* count) {
    *count = 1;
    return 0;
}

int cuDeviceGetName(char* name, int size, int /*device*/) {
    std::snprintf(name, size, "Mock GPU");
    return 0;
}
}
// NOLINTEND(readability-identifier-naming)
