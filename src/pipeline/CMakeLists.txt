target_sources(framelane PRIVATE device.cpp engine.cpp explain.cpp frame.cpp history.cpp jpeg.cpp memory.cpp pipeline.cpp)
