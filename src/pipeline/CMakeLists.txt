target_sources(framelane PRIVATE device.cpp engine.cpp explain.cpp frame.cpp jpeg.cpp memory.cpp pipeline.cpp)
