target_sources(framelane_core PRIVATE
  deinterlacer.cpp exif.cpp importer.cpp jpeg_decoder.cpp listing_source.cpp media_source.cpp raw_source.cpp
  scenery.cpp still_source.cpp test_scene.cpp)
add_subdirectory(cameras)
add_subdirectory(video)
target_sources(framelane_core PRIVATE read_still.cpp)
