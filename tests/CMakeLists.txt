find_package(GTest REQUIRED)
wavelane_add_folders(*)
