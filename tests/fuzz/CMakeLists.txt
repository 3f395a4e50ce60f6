wavelane_component(fuzz wl_job)
target_include_directories(wl_fuzz PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(wl_fuzz PRIVATE -O0)

# tools/fuzz builds this, with sanitisers.
add_executable(fuzz EXCLUDE_FROM_ALL tool/main.cpp)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz PRIVATE wl_fuzz)

add_subdirectory(test)
