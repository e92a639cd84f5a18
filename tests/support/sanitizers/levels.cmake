# Included by the sanitizer presets, since optimising instrumented code takes long.
cmake_language(DEFER CALL target_compile_options eigenscope_cpu_kernels PRIVATE -O1)
