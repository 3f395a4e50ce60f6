find_package(yaml-cpp REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(conformance ${sources})
target_link_libraries(conformance PRIVATE wl_runtime yaml-cpp)

add_test(NAME conformance COMMAND conformance ${PROJECT_SOURCE_DIR}/tests/offload)
set_tests_properties(conformance PROPERTIES PASS_REGULAR_EXPRESSION "\n2 passed, 3 failed, 2 skipped\n")
