wavelane_component(resolver wl_runtime wl_io)
