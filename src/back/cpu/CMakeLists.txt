find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19/cmake)
find_package(TBB REQUIRED)

# Static, so that a Vulkan driver may load an LLVM of its own.
llvm_map_components_to_libnames(llvm_libraries orcjit scalaropts nativecodegen)

wavelane_component(cpu wl_passes)
file(GLOB sources CONFIGURE_DEPENDS wave/*.cpp emit/*.cpp)
target_sources(wl_cpu PRIVATE ${sources})
target_include_directories(wl_cpu SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(wl_cpu PRIVATE WAVELANE_VERSION="${PROJECT_VERSION}")
target_link_libraries(wl_cpu PRIVATE ${llvm_libraries} TBB::tbb)
