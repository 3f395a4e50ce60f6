find_library(WAVELANE_YAML_ARCHIVE libyaml-cpp.a REQUIRED)

wavelane_component(job wl_runtime wl_io)
target_link_libraries(wl_job PRIVATE ${WAVELANE_YAML_ARCHIVE})
