wavelane_component(runtime wl_hlsl wl_zeta wl_glsl wl_spirv_reader wl_cpu_device wl_check_device wl_gpu)
file(GLOB parts CONFIGURE_DEPENDS binding/*.cpp flags/*.cpp)
target_sources(wl_runtime PRIVATE ${parts})
