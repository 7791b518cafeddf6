target_sources(framelane PRIVATE aravis.cpp v4l2.cpp)
