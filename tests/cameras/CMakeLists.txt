# A program of its own, because it runs itself in a virtual machine and takes the library's system calls.
add_executable(framelane_camera_tests
  connection.cpp timeline_test.cpp vivid_test.cpp webcam_stand_in.cpp webcam_test.cpp
  ../files/workspace.cpp ../live/background.cpp)
if(FRAMELANE_ARAVIS)
  target_sources(framelane_camera_tests PRIVATE aravis_test.cpp gige_test.cpp)
else()
  target_sources(framelane_camera_tests PRIVATE without_aravis_test.cpp)
endif()
target_include_directories(framelane_camera_tests PRIVATE ${PROJECT_SOURCE_DIR}/src ..)
target_link_libraries(framelane_camera_tests PRIVATE framelane_core fmt::fmt GTest::gmock_main PkgConfig::framelane_FFmpeg)
target_link_options(framelane_camera_tests PRIVATE LINKER:--wrap=open,--wrap=ioctl)
target_compile_options(framelane_camera_tests PRIVATE $<$<CONFIG:Release>:-O1>)
add_dependencies(framelane_camera_tests framelane_cli)

# One test runs all of Vivid, inside the machine.
gtest_discover_tests(framelane_camera_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 TEST_FILTER -Vivid.*)
