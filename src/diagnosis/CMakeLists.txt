target_sources(framelane_core PRIVATE bandwidth.cpp bench.cpp doctor.cpp floor.cpp self_test.cpp timing.cpp)
set_source_files_properties(doctor.cpp TARGET_DIRECTORY framelane_core PROPERTIES
  COMPILE_DEFINITIONS FRAMELANE_VERSION="${PROJECT_VERSION}")
