#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "blur.h"
#include "entry_point.h"
#include "errors.h"
#include "gil.h"
#include "resources.h"
#include "wavelane/wavelane.h"
#include "work.h"

namespace wavelane::python {
namespace {

double millisecondsOf(const Device& device, const nb::callable& function) {
  const WithoutGil released;
  return device.time([&] { released.callWithGil(function); });
}

void defineDevice(nb::module_& module) {
  nb::class_<Device>(module, "Device")
      .def("__init__",
           [](Device* self, const std::string& name, unsigned threads, unsigned vectorBits, unsigned waveSize,
              std::vector<std::string> watch, std::optional<Size3> trace, bool firstNan,
              std::optional<uint64_t> stepLimit) {
             const DeviceOptions options{.threads = threads,
                                         .vectorBits = vectorBits,
                                         .waveSize = waveSize,
                                         .check = {.stepLimit = stepLimit.value_or(CheckOptions().stepLimit),
                                                   .watch = std::move(watch),
                                                   .trace = trace,
                                                   .firstNan = firstNan},
                                         .onReport = keepReport};
             // The GIL stays held: it keeps os.environ from changing under getenv.
             new (self) Device(name, options);
           })
      .def_prop_ro("name", [](const Device& device) { return device.info().name; })
      .def_prop_ro("description", [](const Device& device) { return device.info().description; })
      .def("finish", [](const Device& device) { work(device, [&] { device.finish(); }); })
      .def("cancel", &Device::cancel)
      .def("time", millisecondsOf, nb::arg("work"));
  module.def("devices", [] {
    nb::dict descriptions;
    for (const DeviceInfo& device : Device::list()) descriptions[device.name.c_str()] = device.description;
    return descriptions;
  });
}

/// `locate` gives the folder to search for each that the flags name.
Program compile(const nb::bytes& source, const std::string& name, const std::vector<std::string>& flags,
                const nb::callable& locate) {
  CompileOptions options;
  applyFlags(options, flags);
  for (std::string& folder : options.includeFolders) folder = nb::cast<std::string>(callPython(locate, folder));
  for (auto& [prefix, folder] : options.includePrefixes) folder = nb::cast<std::string>(callPython(locate, folder));
  std::string text(source.c_str(), source.size());
  const WithoutGil released;
  return Program::fromSource(std::move(text), options, name);
}

void defineProgram(nb::module_& module) {
  module.def("compile", compile);
  nb::class_<Program>(module, "Program")
      .def("entry_points", &Program::entryPoints)
      .def("dependencies", &Program::dependencies)
      .def("techniques",
           [](const Program& program) {
             std::vector<std::string> names;
             for (const TechniqueInfo& technique : program.techniques()) names.push_back(technique.name);
             return names;
           })
      .def("warnings",
           [](const Program& program) {
             std::vector<Diagnostic> found;
             compute([&] { found = program.warnings(); });
             nb::list warnings;
             for (const Diagnostic& warning : found) warnings.append(toPython(warning));
             return warnings;
           })
      .def("spirv", [](const Program& program, std::string_view entryPoint) {
        std::vector<uint32_t> words;
        compute([&] { words = program.spirv(entryPoint); });
        return nb::bytes(words.data(), 4 * words.size());
      });
  nb::class_<EntryPoint>(module, "EntryPoint")
      .def(nb::init<const Device&, const Program&, std::string_view>())
      .def("__call__", &EntryPoint::call)
      .def("__repr__",
           [](const EntryPoint& entry) {
             return nb::str("<wavelane.EntryPoint {} {}>").format(entry.name(), entry.parameters());
           })
      .def_prop_ro("group_size",
                   [](const EntryPoint& entry) {
                     const Size3 size = entry.groupSize();
                     return nb::make_tuple(size[0], size[1], size[2]);
                   })
      .def_prop_ro("parameters", &EntryPoint::parameters)
      .def("dtype", &EntryPoint::dtype, nb::arg("name"));
}

}  // namespace
}  // namespace wavelane::python

NB_MODULE(_core, module) {
  using namespace wavelane::python;
  // Default devices and unpickled programs live as long as the process.
  nb::set_leak_warnings(false);
  module.attr("__version__") = WAVELANE_VERSION;
  translateErrors();
  prepareForSignals();
  defineDevice(module);
  defineProgram(module);
  defineResources(module);
  defineBlur(module);
}
