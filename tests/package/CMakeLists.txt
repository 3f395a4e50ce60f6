wavelane_script_tests(package)
set_property(TEST package APPEND PROPERTY ENVIRONMENT CMAKE=${CMAKE_COMMAND} NM=${CMAKE_NM})
