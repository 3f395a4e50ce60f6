#include "resources.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "host_array.h"
#include "io/data_files.h"
#include "process/modes.h"
#include "resolver/resolve.h"
#include "resolver/textures.h"
#include "resolver/words.h"
#include "runtime/state.h"
#include "support/refuse.h"
#include "work.h"

namespace wavelane::python {
namespace {

using resolver::formatNamed;

Device deviceOf(const auto& resource) { return Device(resource.view()->allocation->device); }

/// A method that uses its resource's device, as a function that does so through work().
template <class Resource, class... Arguments>
auto asWork(void (Resource::*method)(Arguments...) const) {
  return [method](const Resource& resource, Arguments... arguments) {
    work(deviceOf(resource), [&] { (resource.*method)(arguments...); });
  };
}

HostArray contiguousArray(nb::handle object) {
  HostArray array = HostArray::of(object, {});
  if (!array.contiguous) refuse("the array must be contiguous");
  return array;
}

void createBuffer(Buffer* self, const Device& device, size_t bytes) {
  std::optional<Buffer> buffer;
  work(device, [&] { buffer.emplace(device, bytes); });
  new (self) Buffer(*buffer);
}

uint32_t readCounter(const Buffer& buffer) {
  uint32_t counter = 0;
  work(deviceOf(buffer), [&] { counter = buffer.counter(); });
  return counter;
}

uint64_t addressOf(const Buffer& buffer) {
  uint64_t address = 0;
  work(deviceOf(buffer), [&] { address = buffer.address(); });
  return address;
}

void writeBuffer(const Buffer& buffer, nb::handle object) {
  const HostArray array = contiguousArray(object);
  work(deviceOf(buffer), [&] { buffer.writeBytes(array.bytes); });
}

void readBuffer(const Buffer& buffer, nb::handle object) {
  const HostArray array = contiguousArray(object);
  work(deviceOf(buffer), [&] { buffer.readBytes(array.bytes); });
}

void defineBuffer(nb::module_& module) {
  nb::class_<Buffer>(module, "Buffer")
      .def("__init__", createBuffer)
      .def(nb::init<const Buffer&>())
      .def_prop_ro("nbytes", &Buffer::size)
      .def_prop_ro("address", addressOf)
      .def_prop_rw("counter", readCounter, asWork(&Buffer::setCounter))
      .def("clear", asWork(&Buffer::clear), nb::arg("word") = 0)
      .def("copy_from", asWork(&Buffer::copyFrom), nb::arg("source"))
      .def("copy_counter_to", asWork(&Buffer::copyCounterTo), nb::arg("target"), nb::arg("offset") = 0)
      .def("_range", &Buffer::range)
      .def("_as", [](const Buffer& buffer, const std::string& format) { return buffer.as(formatNamed(format)); })
      .def("_write", writeBuffer)
      .def("_read", readBuffer);
}

io::Image download(const Texture& texture, uint32_t mips) {
  const Texture part = texture.mips(0, mips);
  io::Image image;
  work(deviceOf(texture), [&] { image = resolver::download(part, resolver::formOf(part, ResourceKind::Texture2D)); });
  return image;
}

io::Array copyOf(nb::handle object) {
  const HostArray array = contiguousArray(object);
  if (!array.type) refuse("a texture cannot hold the dtype {}", array.dtypeText());
  io::Array copy{*array.type, array.shape};
  compute([&] { copy.bytes.assign(array.bytes.begin(), array.bytes.end()); });
  return copy;
}

/// From one of a path, an array and a size.
Texture createTexture(const Device& device, const std::optional<std::string>& path, nb::handle array,
                      std::optional<Size3> size, const std::optional<std::string>& format, std::optional<uint32_t> mips,
                      uint32_t dimensions, bool layered) {
  if (path && path->empty()) refuse("the path is empty");
  resolver::Request request{
      .source = {.file = path.value_or("")}, .size = size, .dimensions = dimensions, .layered = layered, .mips = mips};
  if (!array.is_none()) request.source.array = copyOf(array);
  if (format) request.format = formatNamed(*format);
  resolver::LoadedTexture loaded;
  compute([&] { loaded = resolver::loadTexture(request); });
  std::optional<Texture> texture;
  work(device, [&] { texture = resolver::createTexture(device, request, std::move(loaded)).texture(); });
  return *texture;
}

void writeTexture(const Texture& texture, nb::handle array) {
  const io::Image form = resolver::formOf(texture, ResourceKind::Texture2D);
  const io::Array values = copyOf(array);
  io::Image image;
  compute([&] { image = io::toImage(values, form.kind, form.format); });
  if (image.size != form.size)
    refuse("the array is not of the texture's size, {}x{}x{}", form.size[0], form.size[1], form.size[2]);
  work(deviceOf(texture), [&] { texture.writeBytes(image.bytes); });
}

/// The bytes, the dtype's name and the shape.
nb::tuple readTexture(const Texture& texture) {
  const io::Image image = download(texture, 1);
  io::Array array;
  compute([&] { array = io::toArray(image); });
  return nb::make_tuple(nb::bytearray(array.bytes.data(), array.bytes.size()), io::nameOf(array.type), array.shape);
}

nb::bytes encodeTexture(const Texture& texture, const std::string& path) {
  const io::Image image = download(texture, 1);
  io::Bytes file;
  compute([&] { file = io::encodeImage(path, image); });
  return nb::bytes(file.data(), file.size());
}

void saveTexture(const Texture& texture, const std::string& path) {
  const io::Image image = download(texture, texture.shape().mips);
  compute([&] { io::writeDataFile(path, io::encodeImage(path, image)); });
}

void defineTexture(nb::module_& module) {
  nb::class_<Texture>(module, "Texture")
      .def(nb::init<const Texture&>())
      .def_static("_create", createTexture, nb::arg("device"), nb::arg("path").none(), nb::arg("array").none(),
                  nb::arg("size").none(), nb::arg("format").none(), nb::arg("mips").none(), nb::arg("dimensions"),
                  nb::arg("layered"))
      .def_prop_ro("size",
                   [](const Texture& texture) {
                     const Size3& size = texture.shape().size;
                     return nb::make_tuple(size[0], size[1], size[2]);
                   })
      .def_prop_ro("format", [](const Texture& texture) { return formatInfo(texture.shape().format).name; })
      .def_prop_ro("mips", [](const Texture& texture) { return texture.shape().mips; })
      .def_prop_ro("dimensions", [](const Texture& texture) { return texture.shape().dimensions; })
      .def("clear", asWork(&Texture::clear), nb::arg("value") = std::array<double, 4>{})
      .def("copy_from", asWork(&Texture::copyFrom), nb::arg("source"))
      .def("generate_mips", asWork(&Texture::generateMips))
      .def("_mips", &Texture::mips)
      .def("_layers", &Texture::layers)
      .def("_write", writeTexture)
      .def("_read", readTexture)
      .def("_encode", encodeTexture)
      .def("_save", saveTexture);
}

Sampler samplerOf(const std::map<std::string, std::vector<std::string>>& settings) {
  const std::span<const std::string_view> keys = resolver::samplerKeys();
  for (const auto& [key, words] : settings) {
    if (std::ranges::count(keys, key) == 0) resolver::refuseKey(key, keys);
  }
  const process::StandardFloats floats;
  Sampler sampler;
  for (const std::string_view key : keys) {
    const auto given = settings.find(std::string(key));
    if (given != settings.end()) resolver::setSamplerKey(sampler, key, given->second);
  }
  return sampler;
}

}  // namespace

void defineResources(nb::module_& module) {
  defineBuffer(module);
  defineTexture(module);
  nb::class_<Sampler>(module, "Sampler")
      .def("__init__", [](Sampler* self, const std::map<std::string, std::vector<std::string>>& settings) {
        new (self) Sampler(samplerOf(settings));
      });
}

}  // namespace wavelane::python
