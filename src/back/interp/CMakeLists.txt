wavelane_component(interp wl_debug wl_workers)
file(GLOB parts CONFIGURE_DEPENDS */*.cpp)
target_sources(wl_interp PRIVATE ${parts})
# The loops over lanes ask for vectors, and take scalars where the instruction set has none.
target_compile_options(wl_interp PRIVATE -fno-math-errno $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
