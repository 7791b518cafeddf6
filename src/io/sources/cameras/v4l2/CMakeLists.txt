target_sources(framelane_core PRIVATE
  controls.cpp device.cpp formats.cpp mode.cpp motion_jpeg.cpp offers.cpp stream.cpp v4l2_source.cpp)
