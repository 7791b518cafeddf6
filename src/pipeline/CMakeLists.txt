target_sources(framelane PRIVATE device.cpp engine.cpp explain.cpp frame.cpp history.cpp jpeg.cpp measurements.cpp memory.cpp parcel.cpp pipeline.cpp)
