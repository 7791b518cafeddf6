target_sources(framelane_core PRIVATE executor.cpp routines.cpp)

# The kernels count on the compiler's own vectors, in a Debug build too. No operation is reordered for them.
# GCC makes none of a short loop that it has already unrolled.
set_source_files_properties(routines.cpp TARGET_DIRECTORY framelane_core
  PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math;$<$<CXX_COMPILER_ID:GNU>:--param=max-completely-peel-times=9>")
