wavelane_tests(texel wl_texel)
