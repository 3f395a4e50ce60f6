#include "blur.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>

#include "host_array.h"
#include "wavelane/blur.h"
#include "work.h"

namespace wavelane::python {

void defineBlur(nb::module_& module) {
  nb::class_<Blur>(module, "Blur")
      .def("__init__",
           [](Blur* self, const Device& device, std::array<double, 2> sigma,
              std::optional<std::array<uint32_t, 2>> radius, uint32_t passes, uint32_t downscale, bool linear,
              bool premultiplied) {
             new (self) Blur(device, {sigma, radius, passes, downscale, linear, premultiplied});
           })
      .def("on_textures", [](Blur& blur, const Device& device, const Texture& from,
                             const Texture& to) { work(device, [&] { blur.run(from, to); }); })
      .def("on_arrays", [](Blur& blur, const Device& device, nb::handle source, nb::handle target) {
        const HostArray from = HostArray::of(source, {});
        const HostArray to = HostArray::of(target, {});
        const TextureShape shape = resolver::textureShapeOf(from.arrayType(), ResourceKind::Texture2D, false);
        work(device, [&] {
          blur.run(Texture::wrap(device, shape, std::span<const std::byte>(from.bytes)),
                   Texture::wrap(device, shape, to.bytes));
        });
      });
}

}  // namespace wavelane::python
