set(shader ${PROJECT_SOURCE_DIR}/shaders/blur.hlsl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shader})
file(READ ${shader} source)
file(CONFIGURE OUTPUT blur.hlsl.inc CONTENT "R\"hlsl(@source@)hlsl\"" @ONLY)

wavelane_component(blur wl_runtime)
target_include_directories(wl_blur PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
