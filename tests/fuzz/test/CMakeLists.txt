wavelane_tests(fuzz wl_fuzz)
