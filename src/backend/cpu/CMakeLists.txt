find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

target_sources(framelane_core PRIVATE
  executor.cpp fetch.cpp flood.cpp fold.cpp gather.cpp interleaved.cpp lookahead.cpp median.cpp program.cpp
  reduce.cpp rows.cpp schedule.cpp stages.cpp sum.cpp turn.cpp)
target_link_libraries(framelane_core PRIVATE hwy::hwy TBB::tbb)

# Unoptimised, the row functions are a hundred times slower, which would make a Debug build useless on video.
# The compiler's own vectors would only load row pointers in pairs, which must wait for every earlier store.
set_source_files_properties(fetch.cpp flood.cpp median.cpp rows.cpp sum.cpp turn.cpp TARGET_DIRECTORY framelane_core
  PROPERTIES COMPILE_OPTIONS "-O2;-fno-tree-vectorize")
