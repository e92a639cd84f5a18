eigenscope_library(snapshot HEADERS light USES analysis base spec store)
