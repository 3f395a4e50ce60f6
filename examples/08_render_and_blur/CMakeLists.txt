find_package(Vulkan REQUIRED COMPONENTS glslangValidator)

foreach(stage vert frag)
  add_custom_command(OUTPUT triangles.${stage}.inc DEPENDS triangles.${stage}
    COMMAND Vulkan::glslangValidator --quiet -V -x -o triangles.${stage}.inc ${CMAKE_CURRENT_SOURCE_DIR}/triangles.${stage})
endforeach()

add_executable(render_and_blur main.cpp renderer.cpp triangles.vert.inc triangles.frag.inc)
target_include_directories(render_and_blur PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(render_and_blur PRIVATE wl_blur Vulkan::Vulkan)

add_test(NAME example_render_and_blur COMMAND render_and_blur)
wavelane_validate_vulkan(example_render_and_blur)
