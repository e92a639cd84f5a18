eigenscope_library(train HEADERS torch USES base spec model)
