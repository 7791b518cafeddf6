find_package(OpenCVModules REQUIRED COMPONENTS core imgproc)

add_custom_target(framelane_examples)
foreach(example camera_to_4k control_loop jpeg_from_device opencv_mat)
  add_executable(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE framelane::framelane)
  add_dependencies(framelane_examples example_${example})
endforeach()
target_link_libraries(example_opencv_mat PRIVATE OpenCV::core OpenCV::imgproc)
