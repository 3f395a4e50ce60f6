wavelane_component(zeta wl_front wl_passes)
