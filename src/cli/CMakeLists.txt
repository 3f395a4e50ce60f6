find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(wavelane ${sources})
target_link_libraries(wavelane PRIVATE wl_job wl_blur wl_outcome CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_DEFINITIONS WAVELANE_VERSION="${PROJECT_VERSION}")
# These two take far longer to optimise than they ever run.
set_source_files_properties(arguments.cpp writers/json.cpp PROPERTIES COMPILE_OPTIONS -O0)
# Relocating LLVM's tables would take longer than compiling a shader does.
target_link_options(wavelane PRIVATE -no-pie LINKER:--as-needed)
