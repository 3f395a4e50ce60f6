wavelane_component(differential wl_job)
target_include_directories(wl_differential PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(wl_differential PRIVATE -O0)

add_executable(differential tool/main.cpp)
target_compile_options(differential PRIVATE -O0)
target_link_libraries(differential PRIVATE wl_differential)

add_subdirectory(test)
