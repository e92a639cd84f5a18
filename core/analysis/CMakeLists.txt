find_package(Eigen3 REQUIRED)
find_package(TBB REQUIRED)

eigenscope_library(analysis
    USES base spec
    PRIVATE Eigen3::Eigen TBB::tbb)
# For `omp simd` loops and fused multiply-adds; this links no OpenMP run time.
target_compile_options(eigenscope_analysis PRIVATE -fopenmp-simd -ffp-contract=fast)
