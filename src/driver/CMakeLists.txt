find_package(Vulkan REQUIRED)

# What `wavelane exec` needs too, to refuse bad settings before it starts a program, and to sum up after it.
set(shared settings.cpp physical/offer.cpp inspection/options.cpp inspection/account.cpp inspection/summary.cpp)
add_library(wl_driver_settings STATIC ${shared})
target_include_directories(wl_driver_settings PUBLIC ${Vulkan_INCLUDE_DIRS})
target_link_libraries(wl_driver_settings PUBLIC wl_runtime wl_interp wl_outcome wl_io)
# These take far longer to optimise than they ever run.
set_source_files_properties(inspection/summary.cpp inspection/capture/job_draft.cpp PROPERTIES COMPILE_OPTIONS -O0)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${shared})
add_library(wavelane_driver MODULE ${sources})
target_link_libraries(wavelane_driver PRIVATE wl_driver_settings wl_resolver)
set_source_files_properties(physical/properties.cpp PROPERTIES COMPILE_DEFINITIONS
  "WAVELANE_MAJOR=${PROJECT_VERSION_MAJOR};WAVELANE_MINOR=${PROJECT_VERSION_MINOR};WAVELANE_PATCH=${PROJECT_VERSION_PATCH}")
# The application, or another driver, may load an LLVM of its own.
target_link_options(wavelane_driver PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:--as-needed)
wavelane_keep_statics(wavelane_driver)
# A sanitiser's runtime is in the program.
if(NOT WAVELANE_SANITIZER)
  target_link_options(wavelane_driver PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(wavelane_driver PROPERTIES
  OUTPUT_NAME vulkan_wavelane LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# The manifest names the library by a relative path, so the two may be installed anywhere, side by side.
configure_file(wavelane_icd.json ${PROJECT_BINARY_DIR}/wavelane_icd.json COPYONLY)

# Not where the loader looks by itself, so that the driver never displaces a real GPU.
include(GNUInstallDirs)
if(SKBUILD)
  set(folder wavelane/bin)
else()
  set(folder ${CMAKE_INSTALL_LIBDIR}/wavelane)
  install(TARGETS wavelane_driver LIBRARY DESTINATION ${folder})
endif()
install(FILES wavelane_icd.json DESTINATION ${folder})
