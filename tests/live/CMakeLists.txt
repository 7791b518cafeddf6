target_sources(framelane_tests PRIVATE
  background.cpp drops_test.cpp queue_test.cpp rtsp_test.cpp segments_test.cpp steering_test.cpp)
configure_file(rtsp_server.py ${PROJECT_BINARY_DIR} COPYONLY)

if(FRAMELANE_PAGE)
  target_sources(framelane_tests PRIVATE page_test.cpp)
  target_link_libraries(framelane_tests PRIVATE PkgConfig::framelane_httplib PkgConfig::framelane_json)
endif()

if(FRAMELANE_WINDOW)
  target_sources(framelane_tests PRIVATE window_test.cpp)
  foreach(preloaded IN ITEMS keep_loaded slow_swap)
    add_library(${preloaded} MODULE ${preloaded}.cpp)
    set_target_properties(${preloaded} PROPERTIES PREFIX "" SUFFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    add_dependencies(framelane_tests ${preloaded})
  endforeach()
  target_link_libraries(slow_swap PRIVATE ${CMAKE_DL_LIBS})
endif()
