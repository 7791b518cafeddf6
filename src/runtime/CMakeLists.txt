target_sources(framelane_core PRIVATE
  compute.cpp compute_meters.cpp dispatcher.cpp job_text.cpp laps.cpp prefetch.cpp pull.cpp reader.cpp report_text.cpp
  run.cpp session.cpp setup.cpp targets.cpp timesheet.cpp tuner.cpp verdict.cpp writer.cpp)
