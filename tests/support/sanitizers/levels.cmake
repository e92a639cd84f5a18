# Included by the sanitizer presets. Optimising instrumented code takes long, so only what computes keeps -O1.
function(eigenscope_lower_optimisation)
    foreach(folder IN ITEMS model train run study launch results plot form pages window terminal)
        target_compile_options(eigenscope_${folder} PRIVATE -O0 -U_FORTIFY_SOURCE)
    endforeach()
    foreach(program IN ITEMS eigenscope eigenscope-engine)
        target_compile_options(${program} PRIVATE -O0 -U_FORTIFY_SOURCE)
    endforeach()
    target_compile_options(eigenscope_cpu_kernels PRIVATE -O1)
    if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-O0")
        target_compile_options(eigenscope_analysis PRIVATE -O1)
    endif()
endfunction()

# After the targets' own options, as the last level on a command line counts.
cmake_language(DEFER CALL eigenscope_lower_optimisation)
