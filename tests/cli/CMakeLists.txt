wavelane_script_tests(cli)
