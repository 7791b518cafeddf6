target_sources(framelane_core PRIVATE
  decoder.cpp demuxer.cpp feed.cpp idle_decoders.cpp inspector.cpp nal.cpp nvdec.cpp packet_tap.cpp
  split_decoding.cpp video_reader.cpp waiting_room.cpp)
