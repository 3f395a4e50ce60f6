find_package(TBB REQUIRED)

wavelane_component(cpu wl_passes wl_cache)
wavelane_use_llvm(wl_cpu orcjit scalaropts nativecodegen)
file(GLOB sources CONFIGURE_DEPENDS wave/*.cpp emit/*.cpp)
target_sources(wl_cpu PRIVATE ${sources})
target_compile_definitions(wl_cpu PRIVATE WAVELANE_VERSION="${PROJECT_VERSION}")
target_link_libraries(wl_cpu PRIVATE TBB::tbb)
