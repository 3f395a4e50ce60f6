find_package(ZLIB REQUIRED)
set(CMAKE_MESSAGE_LOG_LEVEL NOTICE)
find_package(OpenEXR REQUIRED)
wavelane_tests(io wl_io ZLIB::ZLIB OpenEXR::OpenEXR)
