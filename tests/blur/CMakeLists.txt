wavelane_tests(blur wl_blur)
