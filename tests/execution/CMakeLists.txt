wavelane_tests(execution wl_job)
