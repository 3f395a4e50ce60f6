// The linker takes these in place of the functions of io/pictures/exr.cpp, which then stays out of the command.
#include <dlfcn.h>

#include <filesystem>
#include <string>

#include "cli/start/exr_module.h"
#include "wavelane/error.h"

namespace wavelane::io {
namespace {

const cli::ExrFunctions& loadModule() {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::filesystem::path built = folder / WAVELANE_EXR_MODULE;
  const std::filesystem::path installed = folder / WAVELANE_EXR_FOLDER / WAVELANE_EXR_MODULE;
  void* module = dlopen((std::filesystem::exists(built) ? built : installed).c_str(), RTLD_NOW);
  const void* functions = module != nullptr ? dlsym(module, "wavelaneExr") : nullptr;
  if (functions == nullptr) throw Error(std::string("cannot load the module for EXR files: ") + dlerror());
  return *static_cast<const cli::ExrFunctions*>(functions);
}

const cli::ExrFunctions& exr() {
  static const cli::ExrFunctions& functions = loadModule();
  return functions;
}

}  // namespace

Image decodeExr(Contents contents, std::string_view part) { return exr().decode(contents, part); }

std::optional<Bytes> editExr(Contents contents, std::string_view part, const Edit& edit) {
  return exr().edit(contents, part, edit);
}

Bytes encodeExr(const Pixels& pixels) { return exr().encode(pixels); }

}  // namespace wavelane::io
