find_package(SPIRV-Tools REQUIRED)

wavelane_tests(spirv wl_job SPIRV-Tools-static)
