find_package(Eigen3 REQUIRED)
find_package(TBB REQUIRED)

eigenscope_library(analysis HEADERS optimised
    USES base spec
    PRIVATE Eigen3::Eigen TBB::tbb)
# These options enable `omp simd` loops and fused multiply-adds. They link no OpenMP run time.
target_compile_options(eigenscope_analysis PRIVATE -fopenmp-simd -ffp-contract=fast)
# Precompiled headers would bring along the options that they were compiled with.
set_target_properties(eigenscope_analysis PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
