add_subdirectory(dispatch)

wavelane_component(cpu wl_dispatch wl_passes wl_cache)
wavelane_use_llvm(wl_cpu orcjit scalaropts nativecodegen)
file(GLOB sources CONFIGURE_DEPENDS wave/*.cpp wave/clusters/*.cpp emit/*.cpp emit/memory/*.cpp compile/*.cpp jit/*.cpp)

# The code cache's key holds a digest of every source that can change the machine code for a kernel's IR.
set(patterns src/ir/* src/analysis/* src/passes/* src/texel/* src/support/* src/back/cpu/* src/back/host.h
             src/back/addresses.h include/*)
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB_RECURSE deciding CONFIGURE_DEPENDS ${patterns})
add_custom_command(
  OUTPUT identity.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=identity.cpp "-DSOURCES=${deciding}" -DTOOLS=$<TARGET_PROPERTY:wl_cpu,LLVM_VERSION>
          -P ${PROJECT_SOURCE_DIR}/cmake/identity.cmake
  DEPENDS ${deciding}
  VERBATIM)
target_sources(wl_cpu PRIVATE ${sources} ${CMAKE_CURRENT_BINARY_DIR}/identity.cpp)
