wavelane_component(analysis wl_ir)
