wavelane_component(texel wl_passes)
