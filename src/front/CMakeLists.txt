wavelane_component(front wl_ir)
