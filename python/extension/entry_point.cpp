#include "entry_point.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "numbers.h"
#include "pass_arguments.h"
#include "runtime/device_state.h"
#include "support/diagnostics.h"
#include "work.h"

namespace wavelane::python {
namespace {

/// The arguments that say how to dispatch.
struct Keywords {
  /// Whether the name is one of them.
  bool take(std::string_view name, nb::handle value) {
    if (name == "threads") {
      threads = countsOf(value);
    } else if (name == "groups") {
      groups = countsOf(value);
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

  void dispatch(PassArguments::Bound& pass) const {
    if (indirect) return pass.kernel.dispatchIndirect(*indirect);
    if (groups) return pass.kernel.dispatch(*groups);
    if (threads) return pass.kernel.dispatchThreads(*threads);
    if (!pass.outputSize) {
      // An output that is missing is the better message.
      pass.kernel.prepare();
      refuse("no output says how many threads to run; give threads= or groups=");
    }
    pass.kernel.dispatchThreads(*pass.outputSize);
  }

  std::optional<Size3> threads;
  std::optional<Size3> groups;
  std::optional<Buffer> indirect;
  std::optional<double> timeout;
};

/// Gives the argument to every pass that has its name, and says whether any has.
bool share(std::string_view name, nb::handle value, std::vector<PassArguments>& passes) {
  bool known = false;
  for (PassArguments& pass : passes) known |= pass.take(name, value);
  return known;
}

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
  std::vector<PassArguments> arguments(passes_.begin(), passes_.end());
  Keywords keywords;
  const auto take = [&](std::string_view name, nb::handle value) {
    const bool known = forArgument(name, [&] { return keywords.take(name, value) || share(name, value, arguments); });
    if (!known) refuseUnknown(name);
  };
  for (size_t index = 0; index < positional.size(); ++index) take(std::to_string(index), positional[index]);
  for (const auto [name, value] : named) take(nb::cast<std::string_view>(name), value);

  const auto dispatchAll = [&](runtime::Backend&) {
    std::vector<PassArguments::Bound> bound;
    for (const PassArguments& pass : arguments) bound.push_back(pass.bind(device_, program_));
    // A mistake in a later pass's arguments must keep the first from running.
    for (size_t later = 1; later < bound.size(); ++later) bound[later].kernel.prepare();
    for (PassArguments::Bound& pass : bound) keywords.dispatch(pass);
  };
  // One turn for the whole call costs less than one for each step.
  work(device_, [&] { device_.state()->use(dispatchAll); }, keywords.timeout);
}

void EntryPoint::refuseUnknown(std::string_view argument) const {
  std::vector<std::string> names = {"threads", "groups"};
  for (const auto [parameter, type] : parameters()) names.emplace_back(nb::str(parameter).c_str());
  refuse("'{}' has no resource or constant '{}'{}", name(), argument, suggestName(argument, names));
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
