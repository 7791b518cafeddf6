target_sources(framelane_core PRIVATE camera_source.cpp control_values.cpp modes.cpp timeline.cpp)
add_subdirectory(aravis)
add_subdirectory(v4l2)
