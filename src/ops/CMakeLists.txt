find_package(PkgConfig REQUIRED)
pkg_check_modules(framelane_Calibration REQUIRED IMPORTED_TARGET GLOBAL nlohmann_json pugixml yaml-cpp)
target_link_libraries(framelane_core PRIVATE PkgConfig::framelane_Calibration)

target_sources(framelane_core PRIVATE
  arithmetic.cpp builder.cpp calibration.cpp conversion.cpp delivery.cpp descriptor.cpp filter.cpp lens.cpp lists.cpp mosaic.cpp
  parameter.cpp picture.cpp recolour.cpp resample.cpp sampling.cpp storage.cpp tone_mapping.cpp weighting.cpp
  steps/calling.cpp steps/detection.cpp steps/edges.cpp steps/encoders.cpp steps/format.cpp steps/geometry.cpp steps/masks.cpp
  steps/measuring.cpp steps/morphology.cpp steps/placement.cpp steps/sensor.cpp steps/smoothing.cpp steps/tone.cpp)
