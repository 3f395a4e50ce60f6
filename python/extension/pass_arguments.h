#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "entry_point.h"
#include "host_array.h"
#include "support/refuse.h"

namespace wavelane::python {

/// Does the work, and puts the argument's name in front of any InputError.
template <class Work>
std::invoke_result_t<Work> forArgument(std::string_view name, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    refuse("argument '{}': {}", name, error.what());
  }
}

/// One pass's share of a call's arguments. Taking them needs the GIL, and making the kernel does not.
class PassArguments {
 public:
  explicit PassArguments(const EntryPoint::Pass& pass) : pass_(&pass), entry_(&pass.anchor.info()) {}

  /// Whether the pass has a resource or a constant of that name.
  bool take(std::string_view name, nb::handle value);

  struct Bound {
    Kernel kernel;
    std::optional<Size3> outputSize;  ///< The elements or texels of the first output that the call gave.
  };
  Bound bind(const Device& device, const Program& program) const;

 private:
  /// An array in the caller's memory, which becomes a resource once the GIL is released.
  struct ArrayArgument {
    Resource on(const Device& device) const { return borrowing.on(device, array.bytes, array.readOnly); }

    HostArray array;
    resolver::Borrowing borrowing;
  };

  static ArrayArgument borrow(nb::handle value, const ResourceInfo& variable, nb::handle dtype);
  void takeConstant(const std::string& name, nb::handle value);
  void takeResource(Slot slot, nb::handle value);

  const EntryPoint::Pass* pass_;
  const EntryPointInfo* entry_;
  std::vector<std::pair<Slot, std::variant<Resource, ArrayArgument>>> resources_;
  std::vector<std::pair<std::string, std::vector<Number>>> constants_;
};

}  // namespace wavelane::python
