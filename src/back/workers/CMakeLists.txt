find_package(TBB REQUIRED)

wavelane_component(workers)
target_link_libraries(wl_workers PRIVATE TBB::tbb)
