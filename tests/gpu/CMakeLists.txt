wavelane_tests(gpu wl_job wl_runtime)
wavelane_validate_vulkan(gpu)

# Once more with our own bounds checks, which a driver without robustness needs.
add_test(NAME gpu_own_checks COMMAND gpu_tests --gtest_filter=*Bounds*)
set_property(TEST gpu_own_checks PROPERTY ENVIRONMENT WAVELANE_VULKAN_ROBUSTNESS=0)
wavelane_validate_vulkan(gpu_own_checks)

add_test(NAME gpu_without_driver COMMAND sh -c
  "VK_DRIVER_FILES=/nowhere $<TARGET_FILE:wavelane> run bench/overheads/tiny.yaml --device gpu; echo status $?"
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_property(TEST gpu_without_driver PROPERTY PASS_REGULAR_EXPRESSION "no Vulkan driver was found.*status 3")
