# wavelane_add_shader(TARGET SHADER [ENTRY NAME] [OUTPUT FILE] [HEADER FILE [VARIABLE NAME]] [FLAGS FLAG...])
#
# Compiles a shader to SPIR-V before TARGET is built, and again when it or one of its includes changes. Relative
# outputs go in the current build folder. With neither OUTPUT nor HEADER, the output is the shader's name, then the
# entry point's if it is given, then .spv. TARGET can include a HEADER by its name alone.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)
function(wavelane_add_shader target shader)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "ENTRY;OUTPUT;HEADER;VARIABLE" "FLAGS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "wavelane_add_shader does not expect: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  cmake_path(ABSOLUTE_PATH shader NORMALIZE)
  if(NOT arg_OUTPUT AND NOT arg_HEADER)
    cmake_path(GET shader STEM LAST_ONLY stem)
    string(JOIN . arg_OUTPUT ${stem} ${arg_ENTRY} spv)
  endif()

  set(options)
  set(outputs)
  foreach(option OUTPUT HEADER ENTRY VARIABLE)
    if(NOT arg_${option})
      continue()
    elseif(option MATCHES "OUTPUT|HEADER")
      cmake_path(ABSOLUTE_PATH arg_${option} BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} NORMALIZE)
      list(APPEND outputs ${arg_${option}})
    endif()
    string(TOLOWER --${option} flag)
    list(APPEND options ${flag} ${arg_${option}})
  endforeach()

  list(GET outputs 0 first)
  add_custom_command(OUTPUT ${outputs}
    COMMAND wavelane::command compile ${shader} ${options} --depfile ${first}.d --plain-depfile ${arg_FLAGS}
    DEPENDS ${shader} wavelane::command DEPFILE ${first}.d
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  target_sources(${target} PRIVATE ${outputs})
  if(arg_HEADER)
    cmake_path(GET arg_HEADER PARENT_PATH folder)
    target_include_directories(${target} PRIVATE ${folder})
  endif()
endfunction()
cmake_policy(POP)
