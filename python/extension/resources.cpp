#include "resources.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "host_array.h"
#include "io/data_files.h"
#include "job/texture_words.h"
#include "job/textures.h"
#include "process/modes.h"
#include "runtime/state.h"
#include "work.h"

namespace wavelane::python {
namespace {

using job::Node;

Format formatNamed(const std::string& name) { return job::parseFormat({.kind = Node::Kind::Scalar, .text = name}); }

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
  work(deviceOf(texture), [&] { image = job::download(part, job::formOf(part, ResourceKind::Texture2D)); });
  return image;
}

Texture upload(const Device& device, const io::Image& image, uint32_t mips) {
  std::optional<Texture> texture;
  work(device, [&] {
    texture.emplace(device, job::shapeOf(image, mips));
    job::upload(*texture, image, true);
  });
  return *texture;
}

io::Image imageOf(nb::handle object, ResourceKind kind, std::optional<Format> format) {
  const HostArray array = HostArray::of(object, {});
  if (!array.type) refuse("a texture cannot hold the dtype {}", array.dtypeText());
  io::Image image;
  compute(
      [&] { image = io::toImage({*array.type, array.shape, {array.bytes.begin(), array.bytes.end()}}, kind, format); });
  return image;
}

Texture blankTexture(const Device& device, Size3 size, const std::string& format, uint32_t mips, uint32_t dimensions) {
  const TextureShape shape{formatNamed(format), size, mips, dimensions};
  std::optional<Texture> texture;
  work(device, [&] { texture.emplace(device, shape); });
  return *texture;
}

Texture textureFromArray(const Device& device, nb::handle array, const std::optional<std::string>& format,
                         uint32_t mips, uint32_t dimensions, bool layered) {
  const auto wanted = format ? std::optional(formatNamed(*format)) : std::nullopt;
  return upload(device, imageOf(array, job::kindFor(dimensions, layered), wanted), mips);
}

Texture textureFromFile(const Device& device, const std::string& path, std::optional<uint32_t> mips) {
  io::Image image;
  compute([&] { image = io::readImage(path); });
  return upload(device, image, mips.value_or(image.mips));
}

void writeTexture(const Texture& texture, nb::handle array) {
  const io::Image form = job::formOf(texture, ResourceKind::Texture2D);
  const io::Image image = imageOf(array, form.kind, form.format);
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
      .def_static("_blank", blankTexture)
      .def_static("_from_array", textureFromArray)
      .def_static("_from_file", textureFromFile)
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
  Node map;
  for (const auto& [key, words] : settings) {
    Node& value = map[key];
    if (words.size() == 1) {
      value.kind = Node::Kind::Scalar;
      value.text = words[0];
      continue;
    }
    value.kind = Node::Kind::List;
    for (const std::string& word : words)
      value.children.push_back({.kind = Node::Kind::Scalar, .text = word, .key = key});
  }
  const process::StandardFloats floats;
  return job::parseSampler(map);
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
