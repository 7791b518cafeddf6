find_package(CLI11 REQUIRED)

# The fuzzers link this too. CLI11 is slow to optimise, and runs once.
add_library(framelane_arguments OBJECT arguments.cpp)
target_compile_options(framelane_arguments PRIVATE $<$<CONFIG:Release>:-O0>)
target_compile_definitions(framelane_arguments PRIVATE FRAMELANE_VERSION="${PROJECT_VERSION}")
target_include_directories(framelane_arguments INTERFACE . PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(framelane_arguments PRIVATE CLI11::CLI11)

add_executable(framelane_cli diagnosis.cpp main.cpp ops.cpp summary.cpp terminal.cpp)
set_target_properties(framelane_cli PROPERTIES OUTPUT_NAME framelane)
target_link_libraries(framelane_cli PRIVATE framelane framelane_arguments fmt::fmt)
