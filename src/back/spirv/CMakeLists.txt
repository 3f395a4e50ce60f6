wavelane_component(spirv_writer wl_passes wl_texel)
file(GLOB sources CONFIGURE_DEPENDS lower/*.cpp emit/*.cpp)
target_sources(wl_spirv_writer PRIVATE ${sources})
