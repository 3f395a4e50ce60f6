find_package(SPIRV-Tools REQUIRED)
wavelane_component(spirv_reader wl_front wl_passes wl_texel SPIRV-Tools-static)
file(GLOB sources CONFIGURE_DEPENDS binary/*.cpp translate/*.cpp translate/memory/*.cpp instructions/*.cpp finish/*.cpp)
target_sources(wl_spirv_reader PRIVATE ${sources})
