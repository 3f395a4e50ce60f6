wavelane_component(texel wl_ir)
