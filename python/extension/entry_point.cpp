#include "entry_point.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>

#include "host_array.h"
#include "resolver/borrow.h"
#include "resolver/table.h"
#include "support/diagnostics.h"
#include "support/refuse.h"
#include "work.h"

namespace wavelane::python {
namespace {

bool isSequence(nb::handle value) { return nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value); }

Number numberOf(nb::handle value) {
  int64_t whole = 0;
  uint64_t large = 0;
  double real = 0;
  if (PyBool_Check(value.ptr())) return value.ptr() == Py_True;
  if (nb::try_cast(value, whole, false)) return whole;
  if (nb::try_cast(value, large, false)) return large;
  if (!nb::isinstance<nb::str>(value) && nb::try_cast(value, real)) return real;
  refuse("it takes numbers, not a {}", nb::inst_name(value).c_str());
}

void flatten(nb::handle value, std::vector<Number>& numbers, size_t depth = 0) {
  constexpr size_t kMaxDepth = 64;
  if (depth == kMaxDepth) refuse("its value is nested too deeply");
  if (isSequence(value)) {
    for (const nb::handle item : value) flatten(item, numbers, depth + 1);
  } else if (!PyLong_Check(value.ptr()) && !PyFloat_Check(value.ptr()) && nb::hasattr(value, "tolist")) {
    flatten(value.attr("tolist")(), numbers, depth + 1);
  } else {
    numbers.push_back(numberOf(value));
  }
}

Size3 sizesOf(nb::handle value) {
  std::vector<Number> numbers;
  flatten(value, numbers);
  if (numbers.empty() || numbers.size() > 3) refuse("it takes one to three numbers");
  Size3 size = {1, 1, 1};
  for (size_t axis = 0; axis < numbers.size(); ++axis)
    numbers[axis].store(ScalarType::UInt32, reinterpret_cast<std::byte*>(&size[axis]));
  return size;
}

/// An array in the caller's memory, which becomes a resource once the GIL is released.
struct Wrapped {
  HostArray array;
  resolver::Borrowing borrowing;

  Resource on(const Device& device) const { return borrowing.on(device, array.bytes, array.readOnly); }
};

/// With no format, a typed buffer holds the shader's scalars as they are.
void checkScalars(const HostArray& array, ScalarType scalar) {
  const io::Number wanted = resolver::numberFor(scalar);
  if (!array.type || (io::isFloat(*array.type) == io::isFloat(wanted) && io::sizeOf(*array.type) == io::sizeOf(wanted)))
    return;
  refuse("its dtype must be {}, not {}, unless the Buffer has a format=", io::nameOf(wanted), array.dtypeText());
}

void checkOutput(const HostArray& array) {
  if (array.converted) refuse("it is an output, so it must be an array that can be written in place");
  if (array.readOnly) refuse("it is an output, but the array is read-only");
  if (!array.contiguous) refuse("it is an output, so its strides must be those of a C-contiguous array");
}

Wrapped wrap(nb::handle value, const ResourceInfo& variable, nb::handle dtype) {
  HostArray array = HostArray::of(value, dtype);
  if (variable.writable && variable.used) checkOutput(array);
  if (!array.contiguous) array = array.contiguousCopy();

  if (variable.kind == ResourceKind::StructuredBuffer && !variable.fixedBlock)
    checkElements(array, variable.element, dtype);
  resolver::Borrowing borrowing(array.arrayType(), variable);
  if (!array.type && nb::cast<bool>(array.dtype().attr("hasobject"))) refuse("it takes numbers, not Python objects");
  return {std::move(array), std::move(borrowing)};
}

/// One pass's share of a call's arguments, in a form that needs no GIL.
class Call {
 public:
  explicit Call(const EntryPoint::Pass& pass) : pass_(&pass), entry_(&pass.anchor.info()) {}

  /// Whether the pass has anything of that name.
  bool take(std::string_view name, nb::handle value) {
    const std::optional<Slot> slot = findSlot(*entry_, name);
    const ResourceInfo* variable = slot ? &entry_->resources[slot->resource] : nullptr;
    const bool wholeBuffer = nb::isinstance<Buffer>(value) || nb::isinstance<nb::bytes>(value) ||
                             (variable != nullptr && variable->arraySize != 0);
    if (variable == nullptr || (variable->kind == ResourceKind::ConstantBuffer && !wholeBuffer)) {
      if (!findConstant(*entry_, name)) return false;
      set(std::string(name), value);
    } else if (variable->arraySize != 0 && !name.ends_with(']') && isSequence(value)) {
      Slot element = *slot;
      for (const nb::handle item : value) {
        if (!item.is_none()) bind(element, item);
        ++element.element;
      }
    } else {
      bind(*slot, value);
    }
    return true;
  }

  Kernel kernel(const Device& device, const Program& program) {
    Kernel kernel(device, program, pass_->name);
    for (const auto& [slot, argument] : bindings_) {
      const auto* wrapped = std::get_if<Wrapped>(&argument);
      const Resource resource = wrapped != nullptr
                                    ? naming(entry_->resources[slot.resource].name, [&] { return wrapped->on(device); })
                                    : std::get<Resource>(argument);
      kernel.bind(slot, resource);
      if (!extent_ && entry_->resources[slot.resource].writable)
        extent_ = resolver::extentOf(resource, entry_->resources[slot.resource]);
    }
    for (const auto& [name, values] : constants_) kernel.set(name, values);
    return kernel;
  }

  /// After kernel(): that of the first output.
  const std::optional<Size3>& extent() const { return extent_; }

  template <class Work>
  static std::invoke_result_t<Work> naming(std::string_view name, const Work& work) {
    try {
      return work();
    } catch (const InputError& error) {
      refuse("argument '{}': {}", name, error.what());
    }
  }

 private:
  void set(const std::string& name, nb::handle value) {
    if (nb::isinstance<nb::dict>(value)) {
      for (const auto [member, inner] : nb::borrow<nb::dict>(value)) {
        const std::string path = name + "." + nb::str(member).c_str();
        constantNamed(*entry_, path);
        set(path, inner);
      }
    } else {
      flatten(value, constants_.emplace_back(name, std::vector<Number>()).second);
    }
  }

  void bind(Slot slot, nb::handle value) {
    const ResourceInfo& variable = entry_->resources[slot.resource];
    const nb::object& dtype = pass_->dtypes[slot.resource];
    if (nb::isinstance<Buffer>(value)) {
      const nb::object model = value.attr("_model");
      if (variable.kind == ResourceKind::StructuredBuffer && !variable.fixedBlock && !isHeap(variable) &&
          !model.is_none())
        checkElements(HostArray::of(model, {}), variable.element, dtype);
      if (variable.kind == ResourceKind::TypedBuffer && !isHeap(variable) && !model.is_none() &&
          nb::cast<const Buffer&>(value).format() == Format::Unknown)
        checkScalars(HostArray::of(model, {}), variable.element.scalar);
      bindings_.emplace_back(slot, nb::cast<const Buffer&>(value));
    } else if (nb::isinstance<Texture>(value)) {
      bindings_.emplace_back(slot, nb::cast<const Texture&>(value));
    } else if (nb::isinstance<Sampler>(value)) {
      bindings_.emplace_back(slot, nb::cast<const Sampler&>(value));
    } else if (variable.kind == ResourceKind::Sampler || isHeap(variable)) {
      refuse("it takes a {}",
             variable.kind == ResourceKind::Sampler ? "wavelane.Sampler" : "wavelane.Buffer or a wavelane.Texture");
    } else {
      bindings_.emplace_back(slot, wrap(value, variable, dtype));
    }
  }

  const EntryPoint::Pass* pass_;
  const EntryPointInfo* entry_;
  std::vector<std::pair<Slot, std::variant<Resource, Wrapped>>> bindings_;
  std::vector<std::pair<std::string, std::vector<Number>>> constants_;
  std::optional<Size3> extent_;
};

/// The arguments that say how to dispatch.
struct Extent {
  bool take(std::string_view name, nb::handle value) {
    if (name == "threads" || name == "groups") {
      (name == "threads" ? threads : groups) = sizesOf(value);
    } else if (name == "indirect") {
      if (!nb::isinstance<Buffer>(value)) refuse("it takes a wavelane.Buffer");
      indirect = nb::cast<const Buffer&>(value);
    } else if (name == "timeout") {
      if (!value.is_none()) timeout = numberOf(value).toDouble();
    } else {
      return false;
    }
    if (threads.has_value() + groups.has_value() + indirect.has_value() > 1)
      refuse("give one of threads, groups and indirect");
    return true;
  }

  void dispatch(Kernel& kernel, const std::optional<Size3>& ofOutput) const {
    if (indirect) return kernel.dispatchIndirect(*indirect);
    if (groups) return kernel.dispatch(*groups);
    if (!threads && !ofOutput) refuse("no output says how many threads to run; give threads= or groups=");
    kernel.dispatchThreads(threads ? *threads : *ofOutput);
  }

  std::optional<Size3> threads;
  std::optional<Size3> groups;
  std::optional<Buffer> indirect;
  std::optional<double> timeout;
};

}  // namespace

EntryPoint::EntryPoint(const Device& device, const Program& program, std::string_view name)
    : device_(device), program_(program) {
  work(device, [&] {
    for (const std::string& pass : program.passes(name)) passes_.push_back({pass, Kernel(device, program, pass)});
  });
  for (Pass& pass : passes_) {
    for (const ResourceInfo& resource : pass.anchor.info().resources) pass.dtypes.push_back(dtypeOf(resource.element));
  }
  if (passes_.empty()) refuse("the technique '{}' has no compute pass", name);
}

void EntryPoint::call(const nb::args& positional, const nb::kwargs& named) const {
  std::vector<Call> calls(passes_.begin(), passes_.end());
  Extent extent;
  const auto take = [&](std::string_view name, nb::handle value) {
    const bool known = Call::naming(name, [&] {
      return extent.take(name, value) ||
             std::ranges::count_if(calls, [&](Call& call) { return call.take(name, value); }) != 0;
    });
    if (known) return;
    std::vector<std::string> names = {"threads", "groups"};
    for (const auto [parameter, type] : parameters()) names.emplace_back(nb::str(parameter).c_str());
    refuse("'{}' has no resource or constant '{}'{}", passes_.front().name, name, suggestName(name, names));
  };
  for (size_t index = 0; index < positional.size(); ++index) take(std::to_string(index), positional[index]);
  for (const auto [name, value] : named) take(nb::cast<std::string_view>(name), value);

  const auto dispatchAll = [&] {
    std::vector<Kernel> kernels;
    for (Call& call : calls) kernels.emplace_back(call.kernel(device_, program_)).prepare();
    for (size_t pass = 0; pass < kernels.size(); ++pass) extent.dispatch(kernels[pass], calls[pass].extent());
  };
  work(device_, std::ref(dispatchAll), extent.timeout);
}

nb::dict EntryPoint::parameters() const {
  nb::dict types;
  for (const Pass& pass : passes_) {
    for (const ResourceInfo& resource : pass.anchor.info().resources) {
      if (resource.kind != ResourceKind::ConstantBuffer) {
        types[resource.name.c_str()] = typeNameOf(resource);
        continue;
      }
      for (const Member& member : resource.element.members) types[member.name.c_str()] = nameOf(member.type);
    }
  }
  return types;
}

nb::object EntryPoint::dtype(std::string_view name) const {
  for (const Pass& pass : passes_) {
    if (const auto slot = findSlot(pass.anchor.info(), name)) return pass.dtypes[slot->resource];
    if (const auto constant = findConstant(pass.anchor.info(), name)) return dtypeOf(*constant->type);
  }
  return passes_.front().dtypes[slotNamed(passes_.front().anchor.info(), name).resource];
}

}  // namespace wavelane::python
