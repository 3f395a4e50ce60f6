find_package(nlohmann_json REQUIRED)

# What the driver finds belongs to a whole process, so each of these tests starts one.
add_executable(vulkan_player player.cpp ../application.cpp)
target_include_directories(vulkan_player PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(vulkan_player PRIVATE -O0)
target_compile_definitions(vulkan_player PRIVATE WAVELANE_MANIFEST="${PROJECT_BINARY_DIR}/wavelane_icd.json")
target_link_libraries(vulkan_player PRIVATE Vulkan::Vulkan fmt::fmt nlohmann_json::nlohmann_json GTest::gmock)
add_dependencies(vulkan_player wavelane wavelane_driver)
wavelane_script_tests(inspection)
