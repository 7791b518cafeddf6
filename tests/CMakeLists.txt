find_package(GTest CONFIG REQUIRED)
find_package(OpenCVModules REQUIRED COMPONENTS core features2d imgproc video)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_executable(framelane_tests)
target_include_directories(framelane_tests PRIVATE ${PROJECT_SOURCE_DIR}/src .)
target_link_libraries(framelane_tests PRIVATE framelane_core fmt::fmt GTest::gmock_main OpenCV::core OpenCV::features2d OpenCV::imgproc OpenCV::video rapidcheck)
# Optimising the tests' own code costs more time than it saves.
target_compile_options(framelane_tests PRIVATE $<$<CONFIG:Release>:-O1>)

foreach(folder support steps analysis language cpu cuda cameras diagnosis endurance files fuzz jpeg library live package pipeline)
  add_subdirectory(${folder})
endforeach()
if(FRAMELANE_PYTHON_MODULE)
  add_subdirectory(python)
endif()

gtest_discover_tests(framelane_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
