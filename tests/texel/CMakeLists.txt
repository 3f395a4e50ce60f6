wavelane_tests(texel wl_runtime)
