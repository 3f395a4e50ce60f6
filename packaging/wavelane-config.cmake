include(${CMAKE_CURRENT_LIST_DIR}/wavelane-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/wavelane-shaders.cmake)
