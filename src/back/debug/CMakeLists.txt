wavelane_component(debug wl_ir)
