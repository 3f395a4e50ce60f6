wavelane_tests(passes wl_passes)
