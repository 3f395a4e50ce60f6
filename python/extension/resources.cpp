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
#include "work.h"

namespace wavelane::python {
namespace {

using job::Node;

Format formatNamed(const std::string& name) { return job::parseFormat({.kind = Node::Kind::Scalar, .text = name}); }

/// Runs `task` on a contiguous array's bytes, without the GIL.
void withBytes(nb::handle object, const std::function<void(std::span<std::byte>)>& task) {
  const HostArray array = HostArray::of(object, {});
  if (!array.contiguous) refuse("the array must be contiguous");
  const nb::gil_scoped_release released;
  task(array.bytes);
}

io::Image download(const Texture& texture, uint32_t mips) {
  const nb::gil_scoped_release released;
  return job::download(texture.mips(0, mips), job::formOf(texture.mips(0, mips), ResourceKind::Texture2D));
}

Texture upload(const Device& device, const io::Image& image, uint32_t mips) {
  const nb::gil_scoped_release released;
  Texture texture(device, job::shapeOf(image, mips));
  job::upload(texture, image, true);
  return texture;
}

io::Image imageOf(nb::handle object, ResourceKind kind, std::optional<Format> format) {
  const HostArray array = HostArray::of(object, {});
  if (!array.type) refuse("a texture cannot hold the dtype {}", array.dtypeText());
  return io::toImage({*array.type, array.shape, {array.bytes.begin(), array.bytes.end()}}, kind, format);
}

void defineBuffer(nb::module_& module) {
  nb::class_<Buffer>(module, "Buffer")
      .def(nb::init<const Device&, size_t>())
      .def(nb::init<const Buffer&>())
      .def_prop_ro("nbytes", &Buffer::size)
      .def_prop_rw("counter", &Buffer::counter, &Buffer::setCounter, nb::call_guard<nb::gil_scoped_release>())
      .def("clear", &Buffer::clear, nb::arg("word") = 0, nb::call_guard<nb::gil_scoped_release>())
      .def("copy_from", &Buffer::copyFrom, nb::arg("source"), nb::call_guard<nb::gil_scoped_release>())
      .def("copy_counter_to", &Buffer::copyCounterTo, nb::arg("target"), nb::arg("offset") = 0,
           nb::call_guard<nb::gil_scoped_release>())
      .def("_range", &Buffer::range)
      .def("_as", [](const Buffer& buffer, const std::string& format) { return buffer.as(formatNamed(format)); })
      .def("_write", [](const Buffer& buffer,
                        nb::handle array) { withBytes(array, [&](auto bytes) { buffer.writeBytes(bytes); }); })
      .def("_read", [](const Buffer& buffer, nb::handle array) {
        withBytes(array, [&](auto bytes) { buffer.readBytes(bytes); });
      });
}

void defineTexture(nb::module_& module) {
  nb::class_<Texture>(module, "Texture")
      .def(nb::init<const Texture&>())
      .def_static("_blank",
                  [](const Device& device, Size3 size, const std::string& format, uint32_t mips, uint32_t dimensions) {
                    return Texture(device, {formatNamed(format), size, mips, dimensions});
                  })
      .def_static("_from_array",
                  [](const Device& device, nb::handle array, const std::optional<std::string>& format, uint32_t mips,
                     uint32_t dimensions, bool layered) {
                    const auto wanted = format ? std::optional(formatNamed(*format)) : std::nullopt;
                    return upload(device, imageOf(array, job::kindFor(dimensions, layered), wanted), mips);
                  })
      .def_static("_from_file",
                  [](const Device& device, const std::string& path, std::optional<uint32_t> mips) {
                    const io::Image image = io::readImage(path);
                    return upload(device, image, mips.value_or(image.mips));
                  })
      .def_prop_ro("size",
                   [](const Texture& texture) {
                     const Size3& size = texture.shape().size;
                     return nb::make_tuple(size[0], size[1], size[2]);
                   })
      .def_prop_ro("format", [](const Texture& texture) { return formatInfo(texture.shape().format).name; })
      .def_prop_ro("mips", [](const Texture& texture) { return texture.shape().mips; })
      .def_prop_ro("dimensions", [](const Texture& texture) { return texture.shape().dimensions; })
      .def("clear", &Texture::clear, nb::arg("value") = std::array<double, 4>{},
           nb::call_guard<nb::gil_scoped_release>())
      .def("copy_from", &Texture::copyFrom, nb::arg("source"), nb::call_guard<nb::gil_scoped_release>())
      .def("generate_mips", &Texture::generateMips, nb::call_guard<nb::gil_scoped_release>())
      .def("_mips", &Texture::mips)
      .def("_layers", &Texture::layers)
      .def("_write",
           [](const Texture& texture, nb::handle array) {
             const io::Image form = job::formOf(texture, ResourceKind::Texture2D);
             const io::Image image = imageOf(array, form.kind, form.format);
             if (image.size != form.size)
               refuse("the array is not of the texture's size, {}x{}x{}", form.size[0], form.size[1], form.size[2]);
             const nb::gil_scoped_release released;
             texture.writeBytes(image.bytes);
           })
      .def("_read",
           [](const Texture& texture) {
             const io::Array array = io::toArray(download(texture, 1));
             return nb::make_tuple(nb::bytearray(array.bytes.data(), array.bytes.size()), io::nameOf(array.type),
                                   array.shape);
           })
      .def("_encode",
           [](const Texture& texture, const std::string& path) {
             const io::Bytes file = io::encodeImage(path, download(texture, 1));
             return nb::bytes(file.data(), file.size());
           })
      .def("_save", [](const Texture& texture, const std::string& path) {
        io::writeDataFile(path, io::encodeImage(path, download(texture, texture.shape().mips)));
      });
}

Sampler samplerOf(const std::map<std::string, std::vector<std::string>>& settings) {
  Node map;
  for (const auto& [key, words] : settings) {
    Node& value = map[key];
    value.kind = words.size() == 1 ? Node::Kind::Scalar : Node::Kind::List;
    if (words.size() == 1) value.text = words[0];
    for (size_t i = 0; i < words.size() && words.size() > 1; ++i)
      value.children.push_back({.kind = Node::Kind::Scalar, .text = words[i], .key = key});
  }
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
