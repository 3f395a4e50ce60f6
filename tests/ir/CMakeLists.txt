wavelane_tests(ir wl_ir)
