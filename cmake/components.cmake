# wavelane_component(NAME LIBRARY...): the static library wl_NAME, of the sources in the current folder.
function(wavelane_component name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(wl_${name} STATIC ${sources})
  target_include_directories(wl_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(wl_${name} PUBLIC ${ARGN})
endfunction()

# wavelane_use_llvm(TARGET PART...): links those parts of LLVM statically, so that a Vulkan driver may load its own.
function(wavelane_use_llvm target)
  find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19/cmake)
  llvm_map_components_to_libnames(libraries ${ARGN})
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(${target} PRIVATE ${libraries})
  target_link_options(${target} INTERFACE LINKER:--script=${PROJECT_SOURCE_DIR}/cmake/late_initialisers.ld)
  set_property(TARGET ${target} PROPERTY INTERFACE_LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/late_initialisers.ld)
  set_property(TARGET ${target} PROPERTY LLVM_VERSION ${LLVM_PACKAGE_VERSION})
endfunction()

# wavelane_keep_statics(TARGET): the target's statics live until the process ends. See src/process/immortal.cpp.
function(wavelane_keep_statics target)
  target_link_options(${target} PRIVATE LINKER:--wrap=__cxa_atexit LINKER:-z,nodelete)
endfunction()

# wavelane_tests(NAME LIBRARY...): the GoogleTest program NAME_tests, of the sources in the current folder.
function(wavelane_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  # Test bodies take far longer to optimise than to run.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gmock_main)
  add_test(NAME ${name} COMMAND ${name}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_property(TEST ${name} PROPERTY ENVIRONMENT WAVELANE_CACHE= WAVELANE_VALIDATE_PASSES=1)
endfunction()

# wavelane_script_tests(NAME): the unittest modules in the current folder, which find the build in WAVELANE_BUILD.
function(wavelane_script_tests name)
  add_test(NAME ${name} COMMAND python3 -B -m unittest WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST ${name} PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests
               WAVELANE_BUILD=${PROJECT_BINARY_DIR} WAVELANE_CACHE= WAVELANE_VALIDATE_PASSES=1 CXX=${CMAKE_CXX_COMPILER}
               LDFLAGS=${sanitizer_runtime} WAVELANE_SANITIZER=${WAVELANE_SANITIZER})
endfunction()

# Adds every folder matching the patterns that has a CMakeLists.txt.
function(wavelane_add_folders)
  list(TRANSFORM ARGN APPEND /CMakeLists.txt)
  file(GLOB lists CONFIGURE_DEPENDS ${ARGN})
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Runs a test under Vulkan's validation layers, and fails it on anything that they say.
function(wavelane_validate_vulkan test)
  set(checks VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT)
  string(APPEND checks :VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT)
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT
    VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LAYER_ENABLES=${checks})
  set_property(TEST ${test} PROPERTY FAIL_REGULAR_EXPRESSION "Validation (Error|Warning)")
endfunction()
