find_package(Eigen3 REQUIRED)

eigenscope_library(analysis
    SOURCES affinities.cpp centres.cpp class_geometry.cpp dense.cpp drift.cpp intrinsic_dimension.cpp map_quality.cpp
            linear_probe.cpp measures.cpp merging.cpp neighbours.cpp packed_rows.cpp parallel.cpp projection.cpp repulsion.cpp scores.cpp
            spectrum.cpp statistics.cpp tsne.cpp
            direct_probe.cpp direct_probe_merging.cpp direct_probe_points.cpp direct_probe_queue.cpp
            direct_probe_separation.cpp hull.cpp hull_kernels.cpp hull_support.cpp
    USES base
    PRIVATE Eigen3::Eigen)
# For `omp simd` loops and fused multiply-adds; this links no OpenMP run time.
target_compile_options(eigenscope_analysis PRIVATE -fopenmp-simd -ffp-contract=fast)
