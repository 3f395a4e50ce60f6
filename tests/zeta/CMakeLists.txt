wavelane_tests(zeta wl_runtime)
