find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(framelane_python NOMINSIZE NB_SUPPRESS_WARNINGS
  src/array.cpp src/block.cpp src/device_array.cpp src/jobs.cpp src/loan.cpp src/module.cpp src/pipeline.cpp
  src/reader.cpp src/results.cpp)
target_compile_options(nanobind-static PRIVATE -Wno-shadow)
target_compile_definitions(framelane_python PRIVATE FRAMELANE_VERSION="${PROJECT_VERSION}")
target_link_libraries(framelane_python PRIVATE framelane fmt::fmt)

# With links to its Python half beside it, the build folder's module can be imported as it is.
set(package ${CMAKE_CURRENT_BINARY_DIR}/framelane)
set_target_properties(framelane_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB python_half CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/framelane framelane/*.py*)
foreach(name IN LISTS python_half)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/framelane/${name} ${package}/${name} SYMBOLIC)
endforeach()

# The prefix is the package's folder, which then holds lib/ and bin/ too: see pyproject.toml.
set_target_properties(framelane_python PROPERTIES INSTALL_RPATH $ORIGIN/${CMAKE_INSTALL_LIBDIR})
install(TARGETS framelane_python LIBRARY DESTINATION . COMPONENT framelane_python EXCLUDE_FROM_ALL)
