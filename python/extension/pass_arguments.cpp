#include "pass_arguments.h"

#include "numbers.h"
#include "resolver/table.h"

namespace wavelane::python {
namespace {

/// A constant buffer takes a buffer or bytes for the whole of it. Any other value sets its members.
bool setsMembers(const ResourceInfo& variable, nb::handle value) {
  if (variable.kind != ResourceKind::ConstantBuffer || variable.arraySize != 0) return false;
  return !nb::isinstance<Buffer>(value) && !nb::isinstance<nb::bytes>(value);
}

/// With no format, a typed buffer holds the shader's scalars as they are.
void checkScalars(const HostArray& array, ScalarType scalar) {
  if (!array.type) return;
  const io::Number wanted = resolver::numberFor(scalar);
  if (io::isFloat(*array.type) == io::isFloat(wanted) && io::sizeOf(*array.type) == io::sizeOf(wanted)) return;
  refuse("its dtype must be {}, not {}, unless the Buffer has a format=", io::nameOf(wanted), array.dtypeText());
}

/// A wavelane.Buffer's `_model` is an array of its shape and dtype.
void checkBuffer(nb::handle buffer, const ResourceInfo& variable, nb::handle dtype) {
  const nb::object model = buffer.attr("_model");
  if (model.is_none() || isHeap(variable)) return;
  if (variable.kind == ResourceKind::StructuredBuffer && !variable.fixedBlock)
    checkElements(HostArray::of(model, {}), variable.element, dtype);
  if (variable.kind == ResourceKind::TypedBuffer && nb::cast<const Buffer&>(buffer).format() == Format::Unknown)
    checkScalars(HostArray::of(model, {}), variable.element.scalar);
}

void checkOutput(const HostArray& array) {
  if (array.converted) refuse("it is an output, so it must be an array that can be written in place");
  if (array.readOnly) refuse("it is an output, but the array is read-only");
  if (!array.contiguous) refuse("it is an output, so its strides must be those of a C-contiguous array");
}

}  // namespace

PassArguments::ArrayArgument PassArguments::borrow(nb::handle value, const ResourceInfo& variable, nb::handle dtype) {
  HostArray array = HostArray::of(value, dtype);
  if (variable.writable && variable.used) checkOutput(array);
  if (!array.contiguous) array = array.contiguousCopy();

  if (variable.kind == ResourceKind::StructuredBuffer && !variable.fixedBlock)
    checkElements(array, variable.element, dtype);
  resolver::Borrowing borrowing(array.arrayType(), variable);
  if (!array.type && nb::cast<bool>(array.dtype().attr("hasobject"))) refuse("it takes numbers, not Python objects");
  return {std::move(array), std::move(borrowing)};
}

bool PassArguments::take(std::string_view name, nb::handle value) {
  const std::optional<Slot> slot = findSlot(*entry_, name);
  if (!slot || setsMembers(entry_->resources[slot->resource], value)) {
    if (!findConstant(*entry_, name)) return false;
    takeConstant(std::string(name), value);
    return true;
  }
  const bool namesWholeArray = entry_->resources[slot->resource].arraySize != 0 && !name.ends_with(']');
  if (!namesWholeArray || !isSequence(value)) {
    takeResource(*slot, value);
    return true;
  }
  Slot element = *slot;
  for (const nb::handle item : value) {
    if (!item.is_none()) takeResource(element, item);
    ++element.element;
  }
  return true;
}

void PassArguments::takeConstant(const std::string& name, nb::handle value) {
  if (!nb::isinstance<nb::dict>(value)) {
    constants_.emplace_back(name, numbersOf(value));
    return;
  }
  for (const auto [member, inner] : nb::borrow<nb::dict>(value)) {
    const std::string path = name + "." + nb::str(member).c_str();
    constantNamed(*entry_, path);  // It throws if there is none.
    takeConstant(path, inner);
  }
}

void PassArguments::takeResource(Slot slot, nb::handle value) {
  const ResourceInfo& variable = entry_->resources[slot.resource];
  const nb::object& dtype = pass_->dtypes[slot.resource];
  if (nb::isinstance<Buffer>(value)) {
    checkBuffer(value, variable, dtype);
    resources_.emplace_back(slot, nb::cast<const Buffer&>(value));
  } else if (nb::isinstance<Texture>(value)) {
    resources_.emplace_back(slot, nb::cast<const Texture&>(value));
  } else if (nb::isinstance<Sampler>(value)) {
    resources_.emplace_back(slot, nb::cast<const Sampler&>(value));
  } else if (variable.kind == ResourceKind::Sampler) {
    refuse("it takes a wavelane.Sampler");
  } else if (isHeap(variable)) {
    refuse("it takes a wavelane.Buffer or a wavelane.Texture");
  } else {
    resources_.emplace_back(slot, borrow(value, variable, dtype));
  }
}

PassArguments::Bound PassArguments::bind(const Device& device, const Program& program) const {
  Bound bound{Kernel(device, program, pass_->name)};
  for (const auto& [slot, argument] : resources_) {
    const ResourceInfo& variable = entry_->resources[slot.resource];
    const auto* array = std::get_if<ArrayArgument>(&argument);
    const Resource resource =
        array != nullptr ? forArgument(variable.name, [&] { return array->on(device); }) : std::get<Resource>(argument);
    bound.kernel.bind(slot, resource);
    if (!bound.outputSize && variable.writable) bound.outputSize = resolver::extentOf(resource, variable);
  }
  for (const auto& [name, values] : constants_) bound.kernel.set(name, values);
  return bound;
}

}  // namespace wavelane::python
