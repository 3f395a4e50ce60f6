# Debian's Imath reports at length on its Python bindings, which we do not use.
set(CMAKE_MESSAGE_LOG_LEVEL NOTICE)
find_package(OpenEXR REQUIRED)

# Each shared library costs every run of the program its loading, so it takes these statically. Debian's
# archives cannot go into a shared object. The four after tiff are its codecs.
foreach(library tiff Lerc webp lzma zstd png16 deflate jpeg minizip stb z)
  find_library(WAVELANE_${library}_ARCHIVE lib${library}.a REQUIRED)
  list(APPEND archives
       $<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,${WAVELANE_${library}_ARCHIVE},${library}>)
endforeach()

wavelane_component(io wl_texel fmt::fmt)
file(GLOB pictures CONFIGURE_DEPENDS pictures/*.cpp)
target_sources(wl_io PRIVATE ${pictures})
target_link_libraries(wl_io PRIVATE ${archives} OpenEXR::OpenEXR)
