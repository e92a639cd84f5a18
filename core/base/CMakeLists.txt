eigenscope_library(base PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
