wavelane_tests(interp wl_runtime wl_interp)
