target_sources(framelane_core PRIVATE
  audio_converter.cpp copy_sink.cpp encoder.cpp file_recording.cpp in_step.cpp measurement_sink.cpp motion_jpeg_sink.cpp muxer.cpp output_path.cpp
  parallel_encoder.cpp publisher.cpp raw_sink.cpp recording.cpp sink.cpp spell_recording.cpp still_encoder.cpp still_sink.cpp
  video_encoder.cpp video_sink.cpp)
