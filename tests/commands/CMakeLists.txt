foreach(script blur_command exec frames window)
  add_test(NAME ${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh $<TARGET_FILE:wavelane>)
endforeach()
