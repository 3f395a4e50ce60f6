find_package(Vulkan REQUIRED)

wavelane_component(gpu wl_spirv_writer wl_cache wl_workers ${CMAKE_DL_LIBS})
file(GLOB parts CONFIGURE_DEPENDS queue/*.cpp)
target_sources(wl_gpu PRIVATE ${parts})
target_include_directories(wl_gpu PUBLIC ${Vulkan_INCLUDE_DIRS})
