wavelane_component(process wl_support Threads::Threads)
