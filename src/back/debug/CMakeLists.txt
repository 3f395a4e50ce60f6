wavelane_component(debug wl_passes wl_process)
