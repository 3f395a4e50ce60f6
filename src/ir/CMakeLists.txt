wavelane_component(ir wl_support)
file(GLOB sources CONFIGURE_DEPENDS text/*.cpp)
target_sources(wl_ir PRIVATE ${sources})
