find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /start/[^/]+$)
add_executable(wavelane ${sources})
target_link_libraries(wavelane PRIVATE wl_job wl_blur wl_driver_settings CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_DEFINITIONS WAVELANE_VERSION="${PROJECT_VERSION}")
# This takes far longer to optimise than it ever runs.
set_source_files_properties(writers/json.cpp PROPERTIES COMPILE_OPTIONS -O0)

include(GNUInstallDirs)
file(RELATIVE_PATH driver_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/wavelane)
set_source_files_properties(exec.cpp PROPERTIES COMPILE_DEFINITIONS WAVELANE_DRIVER_FROM_COMMAND="${driver_folder}")
