target_sources(framelane PRIVATE ../backend/cuda/executor.cpp device.cpp engine.cpp explain.cpp frame.cpp memory.cpp pipeline.cpp)
