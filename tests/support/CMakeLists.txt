target_sources(framelane_tests PRIVATE frames.cpp opencv.cpp pillow.cpp usage.cpp)
