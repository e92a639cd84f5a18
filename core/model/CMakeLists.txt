# LibTorch's own package file wants the whole CUDA toolkit for a CUDA build, although nothing here compiles for CUDA.
find_path(LIBTORCH_INCLUDE_FOLDER ATen/ATen.h REQUIRED)
foreach(library IN ITEMS torch torch_cpu c10)
    find_library(LIBTORCH_${library} ${library} REQUIRED)
endforeach()
add_library(libtorch INTERFACE)
target_include_directories(libtorch SYSTEM INTERFACE ${LIBTORCH_INCLUDE_FOLDER}
                                                     ${LIBTORCH_INCLUDE_FOLDER}/torch/csrc/api/include)
# No symbol of libtorch.so is used, but loading it is what registers the CUDA kernels.
target_link_libraries(libtorch INTERFACE "-Wl,--push-state,--no-as-needed,${LIBTORCH_torch},--pop-state"
                                         ${LIBTORCH_torch_cpu} ${LIBTORCH_c10} ${CMAKE_DL_LIBS})

eigenscope_headers(torch LEVEL ${EIGENSCOPE_FULL_LEVEL} LINKS libtorch HEADERS <ATen/core/Tensor.h> <ATen/Context.h>)

# The readers of weight files are a separate library without LibTorch, so that their fuzz targets build in seconds.
file(GLOB format_sources CONFIGURE_DEPENDS formats/*.cpp)
add_library(eigenscope_weight_files STATIC ${format_sources})
eigenscope_defaults(eigenscope_weight_files)
eigenscope_compile_with(optimised eigenscope_weight_files)
target_link_libraries(eigenscope_weight_files PUBLIC eigenscope_base PRIVATE nlohmann_json::nlohmann_json)

add_subdirectory(kernels/cpu)

eigenscope_library(model HEADERS torch
    EXCEPT "formats/|kernels/cpu/|cuda_graphs"
    USES base spec
    PUBLIC eigenscope_cpu_kernels eigenscope_weight_files libtorch
    PRIVATE nlohmann_json::nlohmann_json)
eigenscope_embed(eigenscope_model gpu_arguments ${CMAKE_CURRENT_SOURCE_DIR}/kernels/gpu/arguments.hpp)
eigenscope_embed(eigenscope_model gpu_kernels ${CMAKE_CURRENT_SOURCE_DIR}/kernels/gpu/kernels.cu)

# Graphs need LibTorch's CUDA build and the CUDA runtime's headers, but no nvcc.
find_library(LIBTORCH_torch_cuda torch_cuda NO_CMAKE_SYSTEM_PATH)
find_library(LIBTORCH_c10_cuda c10_cuda NO_CMAKE_SYSTEM_PATH)
find_path(CUDA_INCLUDE_FOLDERS cuda_runtime_api.h PATH_SUFFIXES targets/x86_64-linux/include NO_CMAKE_SYSTEM_PATH)
if(CUDA_INCLUDE_FOLDERS AND (EIGENSCOPE_LINT_ONLY OR LIBTORCH_torch_cuda))
    add_library(eigenscope_cuda_graphs STATIC cuda_graphs.cpp)
    eigenscope_defaults(eigenscope_cuda_graphs)
    target_include_directories(eigenscope_cuda_graphs SYSTEM PRIVATE ${CUDA_INCLUDE_FOLDERS} ${LIBTORCH_INCLUDE_FOLDER}
                                                                     ${LIBTORCH_INCLUDE_FOLDER}/torch/csrc/api/include)
    if(EIGENSCOPE_LINT_ONLY)
        # The CPU build lacks only this generated header.
        target_compile_definitions(eigenscope_cuda_graphs PRIVATE C10_CUDA_NO_CMAKE_CONFIGURE_FILE)
    else()
        target_link_libraries(eigenscope_cuda_graphs PRIVATE ${LIBTORCH_torch_cuda} ${LIBTORCH_c10_cuda})
        target_link_libraries(eigenscope_model PRIVATE eigenscope_cuda_graphs)
        target_compile_definitions(eigenscope_model PRIVATE EIGENSCOPE_CUDA_GRAPHS)
    endif()
endif()
