target_sources(framelane_core PRIVATE
  compute.cpp dispatcher.cpp job_text.cpp laps.cpp reader.cpp run.cpp session.cpp setup.cpp targets.cpp tuner.cpp writer.cpp)
target_sources(framelane_core PRIVATE prefetch.cpp pull.cpp)
