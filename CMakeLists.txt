cmake_minimum_required(VERSION 3.25)
project(wavelane VERSION 0.1.0 LANGUAGES C CXX)

option(WAVELANE_TESTS "Build the tests, examples and benchmark tools" ${PROJECT_IS_TOP_LEVEL})

include(cmake/settings.cmake)
include(cmake/components.cmake)

add_subdirectory(src)
if(WAVELANE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(tools/offload)
  add_subdirectory(examples)
endif()
