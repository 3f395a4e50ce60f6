#include "host_array.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <numeric>

#include "gil.h"
#include "resolver/table.h"
#include "support/refuse.h"

namespace wavelane::python {
namespace {

nb::module_ numpy() { return nb::module_::import_("numpy"); }

nb::object callNumpy(const char* name, const auto&... arguments) {
  const nb::object function = numpy().attr(name);
  return callPython(function, arguments...);
}

std::string printed(nb::handle object) { return nb::str(object).c_str(); }

/// `kind` is NumPy's: i, u or f.
std::optional<io::Number> numberOf(char kind, size_t bytes) {
  for (size_t index = 0; index <= static_cast<size_t>(io::Number::Float64); ++index) {
    const auto type = static_cast<io::Number>(index);
    if (io::nameOf(type)[0] == kind && io::sizeOf(type) == bytes) return type;
  }
  return std::nullopt;
}

std::optional<io::Number> numberOf(const Py_buffer& view) {
  std::string_view format = view.format != nullptr ? view.format : "B";
  // These are the codes of Python's `struct` module. Only the machine's own byte order will do.
  if (format.find_first_of("@=<") == 0) format.remove_prefix(1);
  if (format.size() != 1) return std::nullopt;
  const auto among = [&](std::string_view codes) { return codes.find(format[0]) != std::string_view::npos; };
  if (among("bhilqn")) return numberOf('i', view.itemsize);
  if (among("BHILQN")) return numberOf('u', view.itemsize);
  if (among("efd")) return numberOf('f', view.itemsize);
  return std::nullopt;
}

HostArray fromBuffer(nb::handle object) {
  struct Lease : Py_buffer {
    ~Lease() { PyBuffer_Release(this); }
  };
  const auto view = std::make_shared<Lease>();
  if (PyObject_GetBuffer(object.ptr(), view.get(), PyBUF_RECORDS_RO) != 0) throw nb::python_error();
  return {.owner = nb::borrow(object),
          .lease = view,
          .bytes = {static_cast<std::byte*>(view->buf), static_cast<size_t>(view->len)},
          .shape = {view->shape, view->shape + view->ndim},
          .type = numberOf(*view),
          .readOnly = view->readonly != 0,
          .contiguous = PyBuffer_IsContiguous(view.get(), 'C') != 0};
}

/// NumPy takes every tensor of the first DLPack as read-only, so nanobind imports it.
HostArray fromDlpack(nb::handle object) {
  using Tensor = nb::ndarray<nb::numpy, nb::device::cpu>;
  Tensor tensor;
  if (!nb::try_cast(object, tensor, false)) return fromBuffer(callNumpy("from_dlpack", object));
  const nb::capsule keepsTensor(new Tensor(tensor), [](void* held) noexcept { delete static_cast<Tensor*>(held); });
  const auto* shape = reinterpret_cast<const size_t*>(tensor.shape_ptr());
  nb::ndarray<nb::numpy> view(tensor.data(), tensor.ndim(), shape, keepsTensor, tensor.stride_ptr(), tensor.dtype());
  return fromBuffer(view.cast());
}

/// Whether two dtypes have the same scalars at the same offsets, and no name that they share elsewhere.
bool sameLayout(nb::handle given, nb::handle wanted) {
  if (given.equal(wanted)) return true;
  const nb::object compare = nb::module_::import_("wavelane._layout").attr("same_layout");
  return nb::cast<bool>(callPython(compare, given, wanted));
}

/// Whether some of the last axes together hold just so many numbers.
bool endsInAxesOf(const std::vector<size_t>& shape, size_t count) {
  size_t held = 1;
  for (auto axis = shape.rbegin(); axis != shape.rend() && held < count; ++axis) held *= *axis;
  return held == count;
}

nb::object subarray(nb::handle element, uint32_t count) {
  const nb::object dtype = numpy().attr("dtype");
  return dtype(nb::make_tuple(element.attr("base"), nb::make_tuple(count) + element.attr("shape")));
}

nb::object record(const nb::list& names, const nb::list& formats, const nb::list& offsets, uint32_t size) {
  nb::dict fields;
  fields["names"] = names;
  fields["formats"] = formats;
  fields["offsets"] = offsets;
  fields["itemsize"] = size;
  return numpy().attr("dtype")(fields);
}

/// Elements with gaps between them, as in a constant buffer, are fields named by their indices.
nb::object sequence(nb::handle element, uint32_t count, uint32_t stride, uint32_t size) {
  if (nb::cast<uint32_t>(element.attr("itemsize")) == stride) return subarray(element, count);
  nb::list names;
  nb::list formats;
  nb::list offsets;
  for (uint32_t index = 0; index < count; ++index) {
    names.append(std::to_string(index));
    formats.append(element);
    offsets.append(index * stride);
  }
  return record(names, formats, offsets, size);
}

}  // namespace

HostArray HostArray::of(nb::handle object, nb::handle dtype) {
  if (PyObject_CheckBuffer(object.ptr()) != 0) return fromBuffer(object);
  if (nb::hasattr(object, "__dlpack__")) return fromDlpack(object);
  const bool isNumber = PyLong_Check(object.ptr()) || PyFloat_Check(object.ptr());
  const bool sequence = (dtype && isNumber) || nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object);
  if (!sequence && !nb::hasattr(object, "__array__") && !nb::hasattr(object, "__array_interface__")) {
    refuse("it takes an array, not a {}", nb::inst_name(object).c_str());
  }
  nb::object scalar = nb::none();
  if (sequence && dtype) scalar = dtype.attr("base");
  HostArray array = fromBuffer(callNumpy("asarray", object, scalar));
  if (sequence && array.type && !io::isFloat(*array.type) &&
      !nb::cast<bool>(callNumpy("array_equal", array.owner, object)))
    refuse("it takes whole numbers, of {}", io::nameOf(*array.type));
  array.converted = true;
  return array;
}

HostArray HostArray::contiguousCopy() const { return fromBuffer(callNumpy("ascontiguousarray", owner)); }

size_t HostArray::count() const { return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies()); }

std::string HostArray::shapeText() const { return printed(numpy().attr("shape")(owner)); }

nb::object HostArray::dtype() const { return numpy().attr("asarray")(owner).attr("dtype"); }

std::string HostArray::dtypeText() const { return printed(dtype()); }

resolver::ArrayType HostArray::arrayType() const {
  return {type, shape, [this] { return dtypeText(); }};
}

nb::object dtypeOf(const DataType& type) {
  if (type.kind == DataType::Kind::Array)
    return sequence(dtypeOf(type.members[0].type), type.count, type.stride, type.size);
  if (type.kind == DataType::Kind::Struct) {
    nb::list names;
    nb::list formats;
    nb::list offsets;
    for (const Member& member : type.members) {
      names.append(member.name);
      formats.append(dtypeOf(member.type));
      offsets.append(member.offset);
    }
    return record(names, formats, offsets, type.size);
  }
  nb::object scalar = numpy().attr("dtype")(io::nameOf(resolver::numberFor(type.scalar)));
  if (type.kind == DataType::Kind::Scalar) return scalar;
  if (type.kind == DataType::Kind::Vector) return subarray(scalar, type.columns);
  const uint32_t length = type.rowMajor ? type.columns : type.rows;
  return sequence(subarray(scalar, length), type.rows * type.columns / length, type.stride, type.size);
}

void checkElements(const HostArray& array, const DataType& element, nb::handle dtype) {
  const std::optional<io::Number> plain = resolver::soleNumberOf(element);
  if (plain && array.type == plain) {
    const size_t scalars = std::max<size_t>(element.size / io::sizeOf(*plain), 1);
    if (array.shape.size() <= 1 ? array.count() % scalars == 0 : endsInAxesOf(array.shape, scalars)) return;
    refuse("its shape must be (n, {0}), or flat and a multiple of {0}, not {1}", scalars, array.shapeText());
  }
  // Plain bytes, unlike an array of uint8, may hold anything.
  if (array.type == io::Number::UInt8 && !nb::hasattr(array.owner, "dtype")) return;
  if (!array.type && sameLayout(array.dtype(), dtype)) return;
  refuse("its dtype must be {}, not {}", plain ? io::nameOf(*plain) : printed(dtype), array.dtypeText());
}

}  // namespace wavelane::python
