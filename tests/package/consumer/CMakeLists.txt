# Someone else's project. It takes framelane from CHECKOUT if that is set, and otherwise from an installed package.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)
enable_testing()

if(CHECKOUT)
  include(FetchContent)
  FetchContent_Declare(framelane SOURCE_DIR ${CHECKOUT})
  FetchContent_MakeAvailable(framelane)
else()
  find_package(framelane ${VERSION} REQUIRED)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE framelane::framelane)
