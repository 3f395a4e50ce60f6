find_package(nlohmann_json REQUIRED)

wavelane_component(outcome wl_support nlohmann_json::nlohmann_json)
# It takes far longer to optimise than it ever runs.
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS -O0)
