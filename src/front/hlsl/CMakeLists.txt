wavelane_component(hlsl wl_front)
file(GLOB phases CONFIGURE_DEPENDS */*.cpp)
target_sources(wl_hlsl PRIVATE ${phases})
