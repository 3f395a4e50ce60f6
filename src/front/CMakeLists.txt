wavelane_component(front wl_passes)
