eigenscope_library(train
    USES base spec model)
if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(eigenscope_train REUSE_FROM eigenscope_model)
endif()
