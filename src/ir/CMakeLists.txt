wavelane_component(ir wl_support)
