find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS extension/*.cpp)
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE wl_resolver wl_blur)
target_compile_definitions(_core PRIVATE WAVELANE_VERSION="${PROJECT_VERSION}")
# A Vulkan driver, or another extension, may load an LLVM of its own.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
wavelane_keep_statics(_core)

# This folder of the build tree can go on PYTHONPATH.
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/wavelane)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/wavelane)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} wavelane/*.py)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()

if(SKBUILD)
  # The wheel carries every library but those that all Linux systems have. An old-style RPATH also serves the
  # libraries that those need in turn.
  set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN/lib)
  set_target_properties(wavelane wavelane_driver PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
  set_target_properties(wavelane_exr PROPERTIES INSTALL_RPATH $ORIGIN)
  foreach(target _core wavelane wavelane_driver wavelane_exr)
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  endforeach()
  install(TARGETS _core wavelane RUNTIME_DEPENDENCY_SET carried
          LIBRARY DESTINATION wavelane RUNTIME DESTINATION wavelane/bin)
  install(TARGETS wavelane_driver RUNTIME_DEPENDENCY_SET carried LIBRARY DESTINATION wavelane/bin)
  install(TARGETS wavelane_exr RUNTIME_DEPENDENCY_SET carried LIBRARY DESTINATION wavelane/lib)
  install(RUNTIME_DEPENDENCY_SET carried DESTINATION wavelane/lib
          PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|pthread|gcc_s|stdc\\+\\+|z)\\.so)")
  install(FILES _wavelane_command.py DESTINATION .)
endif()
