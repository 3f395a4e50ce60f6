wavelane_tests(process wl_workers)
