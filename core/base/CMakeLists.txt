eigenscope_library(base SOURCES files.cpp random.cpp strings.cpp PUBLIC fmt::fmt Threads::Threads)
