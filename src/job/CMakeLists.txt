find_library(WAVELANE_YAML_ARCHIVE libyaml-cpp.a REQUIRED)

wavelane_component(job wl_resolver)
target_link_libraries(wl_job PRIVATE ${WAVELANE_YAML_ARCHIVE})
