wavelane_tests(snapshot wl_cpu wl_spirv_writer)
