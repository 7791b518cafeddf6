target_sources(framelane PRIVATE
  audio_converter.cpp encoder.cpp motion_jpeg_sink.cpp muxer.cpp output_path.cpp parallel_encoder.cpp raw_sink.cpp
  sink.cpp still_encoder.cpp still_sink.cpp video_encoder.cpp video_sink.cpp)
