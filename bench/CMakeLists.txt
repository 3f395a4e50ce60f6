find_package(Vulkan REQUIRED)

add_executable(bench_peer peer/context.cpp peer/main.cpp)
target_link_libraries(bench_peer PRIVATE Vulkan::Vulkan)

find_package(nlohmann_json REQUIRED)
add_executable(bench_ours ours/describe.cpp ours/main.cpp)
target_compile_options(bench_ours PRIVATE -O0)
target_link_libraries(bench_ours PRIVATE wl_job nlohmann_json::nlohmann_json)

add_executable(bench_blur blur/main.cpp)
target_link_libraries(bench_blur PRIVATE wl_blur)
