target_sources(framelane_core PRIVATE caller.cpp device.cpp engine.cpp explain.cpp frame.cpp gpu.cpp history.cpp jpeg.cpp measurements.cpp memory.cpp parcel.cpp pipeline.cpp)
