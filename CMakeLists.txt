cmake_minimum_required(VERSION 3.22)
project(framelane VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Real-time video pipelines, with the same bytes on CPU and GPU")

option(FRAMELANE_COMMAND "Build the framelane command" ${PROJECT_IS_TOP_LEVEL})
option(FRAMELANE_PYTHON_MODULE "Build the Python module" OFF)
option(FRAMELANE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(FRAMELANE_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(FRAMELANE_WINDOW "Build the window, on GLFW, OpenGL and Dear ImGui" ON)
option(FRAMELANE_PAGE "Build the page for browsers, on cpp-httplib" ON)
set(FRAMELANE_SANITIZE "" CACHE STRING "The sanitizers to build with, such as address,undefined or thread")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
endif()

# Fused multiply-adds would make results depend on the processor.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off)
if(FRAMELANE_SANITIZE)
  add_compile_options(-fsanitize=${FRAMELANE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # The sanitizer opens NVRTC on the caller's behalf, and so heeds only the older kind of RPATH.
  add_link_options(-fsanitize=${FRAMELANE_SANITIZE} LINKER:--disable-new-dtags)
endif()

include(CudaFiles)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# The tests link these objects, to reach what the shared library hides.
add_library(framelane_core OBJECT)
set_target_properties(framelane_core PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(framelane_core PUBLIC include PRIVATE src)
target_link_libraries(framelane_core PRIVATE fmt::fmt Threads::Threads)

add_library(framelane SHARED)
add_library(framelane::framelane ALIAS framelane)
target_compile_features(framelane PUBLIC cxx_std_20)
target_include_directories(framelane PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(framelane PRIVATE framelane_core)
target_link_options(framelane PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(framelane PROPERTIES
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)

foreach(folder image codec graph backend/cpu backend/cuda analysis ops language pipeline io preview runtime diagnosis)
  add_subdirectory(src/${folder})
endforeach()
if(FRAMELANE_COMMAND)
  add_subdirectory(apps/cli)
endif()
include(Install)

if(FRAMELANE_PYTHON_MODULE)
  add_subdirectory(python)
endif()
if(FRAMELANE_BENCH)
  add_subdirectory(bench)
endif()
if(FRAMELANE_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
