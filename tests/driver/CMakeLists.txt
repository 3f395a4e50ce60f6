find_package(Vulkan REQUIRED)

# These are ordinary Vulkan programs, which reach the driver through the loader and the validation layers.
wavelane_tests(driver Vulkan::Vulkan fmt::fmt)
add_dependencies(driver_tests wavelane_driver)
target_compile_definitions(driver_tests PRIVATE WAVELANE_MANIFEST="${PROJECT_BINARY_DIR}/wavelane_icd.json")
add_subdirectory(inspection)
