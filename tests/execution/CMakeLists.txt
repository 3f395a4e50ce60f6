wavelane_tests(execution wl_job)
wavelane_validate_vulkan(execution)

# The gpu device's tests once more, with our own Vulkan driver as the GPU.
add_test(NAME execution_on_our_driver COMMAND wavelane exec -- $<TARGET_FILE:execution_tests> --gtest_filter=*gpu
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_property(TEST execution_on_our_driver PROPERTY ENVIRONMENT WAVELANE_CACHE= WAVELANE_VALIDATE_PASSES=1)
wavelane_validate_vulkan(execution_on_our_driver)
