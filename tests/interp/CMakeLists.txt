wavelane_tests(interp wl_runtime)
