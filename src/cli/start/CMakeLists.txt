# Loading and starting the command would take longer than a small job does. This folder takes that time out.
include(GNUInstallDirs)

# Relocating LLVM's tables is slow, and so is loading each shared library. Statics need no destroying.
target_link_options(wavelane PRIVATE -no-pie LINKER:--as-needed)
wavelane_keep_statics(wavelane)

# A sanitiser's runtime brings the shared C++ library anyway. libgcc stays shared, as exceptions leave the module.
if(NOT WAVELANE_SANITIZER)
  target_link_options(wavelane PRIVATE -static-libstdc++)
endif()

add_library(wavelane_exr MODULE exr_module.cpp)
target_link_libraries(wavelane_exr PRIVATE wl_io)
target_link_options(wavelane_exr PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(wavelane_exr PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(wavelane wavelane_exr)

if(SKBUILD)
  set(from_command ../lib)
else()
  file(RELATIVE_PATH from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/wavelane)
  install(TARGETS wavelane_exr LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/wavelane)
endif()
add_library(wl_start OBJECT exr_loader.cpp static_fmt.cpp)
target_link_libraries(wl_start PRIVATE wl_io)
set_source_files_properties(exr_loader.cpp PROPERTIES COMPILE_DEFINITIONS
                            "WAVELANE_EXR_MODULE=\"libwavelane_exr.so\";WAVELANE_EXR_FOLDER=\"${from_command}\"")
target_sources(wavelane PRIVATE $<TARGET_OBJECTS:wl_start>)
