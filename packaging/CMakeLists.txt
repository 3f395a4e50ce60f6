# The shared library, `cmake --install` and `cpack`.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Every component that defines part of the public API goes in whole.
add_library(wavelane_library SHARED)
foreach(component blur runtime texel support)
  target_sources(wavelane_library PRIVATE $<TARGET_OBJECTS:wl_${component}>)
  target_link_libraries(wavelane_library PRIVATE wl_${component})
endforeach()
add_library(wavelane::wavelane ALIAS wavelane_library)
target_compile_features(wavelane_library INTERFACE cxx_std_20)
target_include_directories(wavelane_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(wavelane_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:--as-needed)
wavelane_keep_statics(wavelane_library)
# A sanitiser's runtime is in the program.
if(NOT WAVELANE_SANITIZER)
  target_link_options(wavelane_library PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(wavelane_library PROPERTIES
  OUTPUT_NAME wavelane EXPORT_NAME wavelane LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_executable(wavelane::command ALIAS wavelane)
set_target_properties(wavelane PROPERTIES EXPORT_NAME command)
include(wavelane-shaders.cmake)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/wavelane)
write_basic_package_version_file(wavelane-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS wavelane wavelane_library EXPORT wavelane-targets)
install(EXPORT wavelane-targets NAMESPACE wavelane:: DESTINATION ${package_folder})
install(FILES wavelane-config.cmake wavelane-shaders.cmake ${CMAKE_CURRENT_BINARY_DIR}/wavelane-config-version.cmake
        DESTINATION ${package_folder})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/wavelane TYPE INCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Wavelane authors")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Compiler and runtime for compute shaders")
  set(CPACK_PACKAGE_DESCRIPTION "Runs HLSL, GLSL, Zeta and SPIR-V on a CPU, on a Vulkan GPU, or under a race checker.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libvulkan1)
  include(CPack)
endif()
