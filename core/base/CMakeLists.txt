eigenscope_library(base HEADERS optimised PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
