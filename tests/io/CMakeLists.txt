find_package(ZLIB REQUIRED)
wavelane_tests(io wl_io ZLIB::ZLIB)
