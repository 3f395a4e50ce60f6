add_executable(add_structs 02_add_structs.cpp)
target_link_libraries(add_structs PRIVATE wl_runtime)

file(GLOB jobs CONFIGURE_DEPENDS *.yaml)
add_test(NAME examples COMMAND wavelane test ${jobs})
add_test(NAME examples_checked COMMAND wavelane test ${jobs} --device check)
add_test(NAME example_add_structs COMMAND add_structs)
add_subdirectory(08_render_and_blur)
