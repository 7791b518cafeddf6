target_sources(framelane PRIVATE compute.cpp job_text.cpp reader.cpp run.cpp setup.cpp targets.cpp)
