eigenscope_library(evaluation HEADERS light USES analysis base snapshot spec store)
