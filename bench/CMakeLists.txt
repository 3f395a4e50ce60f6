find_package(Vulkan REQUIRED)

add_executable(bench_peer peer/context.cpp peer/main.cpp)
target_link_libraries(bench_peer PRIVATE Vulkan::Vulkan)
