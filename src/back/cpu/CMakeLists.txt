add_subdirectory(dispatch)

wavelane_component(cpu wl_dispatch wl_passes wl_cache)
wavelane_use_llvm(wl_cpu orcjit scalaropts nativecodegen)
file(GLOB sources CONFIGURE_DEPENDS wave/*.cpp emit/*.cpp compile/*.cpp jit/*.cpp)

file(GLOB_RECURSE deciding CONFIGURE_DEPENDS *.cpp *.h ${PROJECT_SOURCE_DIR}/src/ir/* ${PROJECT_SOURCE_DIR}/src/passes/*)
list(APPEND deciding ${PROJECT_SOURCE_DIR}/src/back/host.h)
add_custom_command(
  OUTPUT identity.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=identity.cpp "-DSOURCES=${deciding}" -DTOOLS=$<TARGET_PROPERTY:wl_cpu,LLVM_VERSION>
          -P ${PROJECT_SOURCE_DIR}/cmake/identity.cmake
  DEPENDS ${deciding}
  VERBATIM)
target_sources(wl_cpu PRIVATE ${sources} ${CMAKE_CURRENT_BINARY_DIR}/identity.cpp)
