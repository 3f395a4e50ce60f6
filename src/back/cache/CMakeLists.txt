wavelane_component(cache)
wavelane_use_llvm(wl_cache support)
