find_path(WAVELANE_XXHASH_INCLUDE xxhash.h REQUIRED)

wavelane_component(cache wl_support)
target_include_directories(wl_cache SYSTEM PRIVATE ${WAVELANE_XXHASH_INCLUDE})
