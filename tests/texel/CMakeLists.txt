wavelane_tests(texel wl_runtime)

# The gpu device leaves all that it can to a GPU's texture units, so these try our Vulkan driver's images.
add_test(NAME texel_on_our_driver COMMAND wavelane exec --pose-as-gpu -- $<TARGET_FILE:texel_tests> --gtest_filter=*gpu)
set_property(TEST texel_on_our_driver PROPERTY ENVIRONMENT WAVELANE_CACHE=)
wavelane_validate_vulkan(texel_on_our_driver)
