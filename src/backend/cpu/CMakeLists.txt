find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

target_sources(framelane PRIVATE executor.cpp fold.cpp gather.cpp lookahead.cpp program.cpp rows.cpp schedule.cpp stages.cpp)
target_link_libraries(framelane PRIVATE hwy::hwy TBB::tbb)

# Unoptimised, the row functions are a hundred times slower, which would make a Debug build useless on video.
# The compiler's own vectors would only load row pointers in pairs, which must wait for every earlier store.
set_source_files_properties(rows.cpp TARGET_DIRECTORY framelane PROPERTIES COMPILE_OPTIONS "-O2;-fno-tree-vectorize")
