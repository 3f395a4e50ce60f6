wavelane_tests(cpu wl_runtime wl_cpu)
