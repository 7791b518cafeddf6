target_sources(framelane_core PRIVATE editing.cpp parser.cpp program.cpp source.cpp typed.cpp)
