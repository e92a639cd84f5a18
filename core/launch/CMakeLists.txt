eigenscope_library(launch USES base data hub spec store study text)
eigenscope_compile_quickly(launch)
