wavelane_tests(hlsl wl_hlsl)
