# glslang's package names these without looking for them.
find_package(Threads REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(glslang REQUIRED)
wavelane_component(glsl wl_hlsl wl_spirv_reader)
target_link_libraries(wl_glsl PRIVATE glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits)
