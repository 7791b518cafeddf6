find_package(OpenCVModules REQUIRED COMPONENTS core imgproc video)
find_package(PNG REQUIRED)
find_package(NPP QUIET)

add_executable(framelane_bench
  analysis.cpp cases.cpp check.cpp cpu_rig.cpp main.cpp measure.cpp opencv_steps.cpp opencv_ways.cpp pictures.cpp props.cpp
  steps.cpp sweep.cpp table.cpp)
target_link_libraries(framelane_bench PRIVATE framelane fmt::fmt OpenCV::core OpenCV::imgproc OpenCV::video PNG::PNG)

if(NPP_FOUND)
  target_sources(framelane_bench PRIVATE gpu_rig.cpp jpeg.cpp npp_steps.cpp npp_ways.cpp)
  target_link_libraries(framelane_bench PRIVATE NPP::NPP PkgConfig::framelane_TurboJPEG)
  target_compile_definitions(framelane_bench PRIVATE FRAMELANE_HAS_NPP)
else()
  message(STATUS "NPP was not found, so the benchmark has no GPU half. FRAMELANE_NPP_DIR says where it is.")
endif()
