wavelane_component(passes wl_analysis)
file(GLOB sources CONFIGURE_DEPENDS optimizer/*.cpp)
target_sources(wl_passes PRIVATE ${sources})
