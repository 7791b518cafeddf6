target_sources(framelane_tests PRIVATE
  background.cpp drops_test.cpp queue_test.cpp rtsp_test.cpp segments_test.cpp steering_test.cpp)
configure_file(rtsp_server.py ${PROJECT_BINARY_DIR} COPYONLY)

if(FRAMELANE_PAGE)
  target_sources(framelane_tests PRIVATE page_test.cpp)
  target_link_libraries(framelane_tests PRIVATE PkgConfig::httplib PkgConfig::json)
endif()

if(FRAMELANE_WINDOW)
  target_sources(framelane_tests PRIVATE window_test.cpp)
  add_library(slow_swap MODULE slow_swap.cpp)
  set_target_properties(slow_swap PROPERTIES PREFIX "" SUFFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(slow_swap PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(framelane_tests slow_swap)
endif()
