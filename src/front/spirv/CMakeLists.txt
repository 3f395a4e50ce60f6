find_package(SPIRV-Tools REQUIRED)
wavelane_component(spirv_reader wl_front wl_passes SPIRV-Tools-static)
