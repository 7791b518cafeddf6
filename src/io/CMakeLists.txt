find_package(PkgConfig REQUIRED)
# These are the versions in FFmpeg 5.1.
pkg_check_modules(FFmpeg REQUIRED IMPORTED_TARGET GLOBAL
  libavformat>=59.27 libavcodec>=59.37 libavfilter>=8.44 libavutil>=57.28 libswresample>=4.7 libswscale>=6.7)
find_package(JPEG REQUIRED)
target_link_libraries(framelane PRIVATE PkgConfig::FFmpeg JPEG::JPEG)

target_sources(framelane PRIVATE
  ffmpeg.cpp file.cpp output_path.cpp picture.cpp
  decoder.cpp demuxer.cpp feed.cpp inspector.cpp nal.cpp nvdec.cpp split_decoding.cpp video_reader.cpp
  exif.cpp jpeg_decoder.cpp listing.cpp listing_source.cpp name_pattern.cpp still_source.cpp
  deinterlacer.cpp importer.cpp media_source.cpp orientation.cpp raw_source.cpp scenery.cpp source.cpp test_scene.cpp
  audio_converter.cpp cuda_device.cpp encoder.cpp muxer.cpp soundtrack.cpp still_encoder.cpp video_encoder.cpp
  motion_jpeg_sink.cpp parallel_encoder.cpp raw_sink.cpp sink.cpp still_sink.cpp video_sink.cpp)
