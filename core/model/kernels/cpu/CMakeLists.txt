find_package(OpenMP REQUIRED COMPONENTS CXX)

# These kernels are plain loops over memory without tensors, so they build in seconds and with their own options.
add_library(eigenscope_cpu_kernels STATIC adamw.cpp attention.cpp factors.cpp gate.cpp gelu.cpp instructions.cpp
                                          norm.cpp product.cpp threads.cpp)
eigenscope_defaults(eigenscope_cpu_kernels)
target_link_libraries(eigenscope_cpu_kernels PRIVATE OpenMP::OpenMP_CXX libtorch)
# These options let comparisons and square roots be vectorised. Unlike -ffast-math, they keep NaN and infinity.
target_compile_options(eigenscope_cpu_kernels PRIVATE -O3 -ffp-contract=fast -fno-math-errno -fno-trapping-math
                                                      -mprefer-vector-width=512)
# Wide vectors are passed only between functions that are inlined.
target_compile_options(eigenscope_cpu_kernels PRIVATE -Wno-psabi)
