wavelane_component(hlsl wl_front)
