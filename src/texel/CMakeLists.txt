wavelane_component(texel wl_passes wl_process)
