cmake_minimum_required(VERSION 3.25)
# C is for HDF5's own package file.
project(Eigenscope VERSION 0.1.0 LANGUAGES C CXX)

set(EIGENSCOPE_PYTHON "" CACHE FILEPATH "Python with the reference libraries; the tests are built only when it is set")
set(EIGENSCOPE_DATA "" CACHE PATH "Real data sets for the tests that need them")
set(EIGENSCOPE_FULL_LEVEL -O2 CACHE STRING "Optimisation of the folders that compute")
set(EIGENSCOPE_LIGHT_LEVEL -O1 CACHE STRING "Optimisation of the folders that plan, launch and show")
option(EIGENSCOPE_WINDOW "Build the window and the figures, which need Qt" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Lets clones in other folders share the compiler's cache.
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(packaging/cmake/targets.cmake)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Light optimisation compiles faster, and suits the folders that leave their arithmetic to others.
eigenscope_headers(optimised LEVEL ${EIGENSCOPE_FULL_LEVEL})
eigenscope_headers(light LEVEL ${EIGENSCOPE_LIGHT_LEVEL})

foreach(folder IN ITEMS base spec analysis store snapshot evaluation data text hub model train run study record launch results)
    add_subdirectory(core/${folder})
endforeach()
if(EIGENSCOPE_WINDOW)
    add_subdirectory(widgets)
endif()
add_subdirectory(app)
include(packaging/cmake/install.cmake)

if(EIGENSCOPE_PYTHON)
    enable_testing()
    add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
