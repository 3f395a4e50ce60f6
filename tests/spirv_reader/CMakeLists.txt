find_package(SPIRV-Tools REQUIRED)
wavelane_tests(spirv_reader wl_runtime SPIRV-Tools-static)

# Each GLSL shader is compiled plainly, with its source lines, and optimised, which brings OpPhi. Both run its job.
find_program(GLSLANG glslangValidator REQUIRED)
find_program(SPIRV_OPT spirv-opt REQUIRED)
file(GLOB shaders CONFIGURE_DEPENDS glsl/*.comp)
foreach(shader IN LISTS shaders)
  cmake_path(GET shader STEM name)
  configure_file(glsl/${name}.yaml plain/${name}.yaml COPYONLY)
  configure_file(glsl/${name}.yaml optimised/${name}.yaml COPYONLY)
  set(target vulkan1.1)
  if(name MATCHES "^blocks") # Workgroup blocks need SPIR-V 1.4.
    set(target vulkan1.2)
  endif()
  add_custom_command(
    OUTPUT plain/${name}.spv optimised/${name}.spv
    COMMAND ${GLSLANG} --quiet -g --target-env ${target} ${shader} -o plain/${name}.spv
    COMMAND ${SPIRV_OPT} -O plain/${name}.spv -o optimised/${name}.spv
    DEPENDS ${shader})
  list(APPEND modules plain/${name}.spv)
endforeach()
configure_file(glsl/unlegalised.yaml plain/unlegalised.yaml COPYONLY)
add_custom_command(
  OUTPUT plain/unlegalised.spv
  COMMAND ${GLSLANG} --quiet -V -D -Od -S comp -e main --auto-map-bindings
          ${CMAKE_CURRENT_SOURCE_DIR}/glsl/unlegalised.hlsl -o plain/unlegalised.spv
  DEPENDS glsl/unlegalised.hlsl)
add_custom_target(glsl_modules ALL DEPENDS ${modules} plain/unlegalised.spv)
foreach(device cpu check gpu)
  add_test(NAME glsl_on_${device} COMMAND wavelane test --device ${device} plain optimised)
endforeach()
