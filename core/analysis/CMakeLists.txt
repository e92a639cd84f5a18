find_package(Eigen3 REQUIRED)

eigenscope_library(analysis
    SOURCES dense.cpp drift.cpp scores.cpp spectrum.cpp
    USES base
    PRIVATE Eigen3::Eigen)
