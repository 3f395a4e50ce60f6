wavelane_component(passes wl_ir)
