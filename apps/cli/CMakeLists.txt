find_package(CLI11 REQUIRED)

add_executable(framelane_cli arguments.cpp diagnosis.cpp main.cpp ops.cpp summary.cpp terminal.cpp)
set_target_properties(framelane_cli PROPERTIES OUTPUT_NAME framelane)
target_compile_definitions(framelane_cli PRIVATE FRAMELANE_VERSION="${PROJECT_VERSION}")
target_link_libraries(framelane_cli PRIVATE framelane CLI11::CLI11 fmt::fmt)
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)
