#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "wavelane/data.h"
#include "wavelane/device.h"
#include "wavelane/program.h"
#include "wavelane/resources.h"
#include "wavelane/sampler.h"

namespace wavelane {

using Resource = std::variant<Buffer, Texture, Sampler>;

/// Where a name leads among an entry point's resources.
struct Slot {
  uint32_t resource = 0;
  uint32_t element = 0;  ///< In an array of resources.

  bool operator==(const Slot&) const = default;
};

/// A variable's name; a register such as "t0" or "u1,space2"; or a Vulkan set and binding such as "0.3". Any of them
/// may end in an index, as in "gTextures[2]". A lone number is a position, as among a Zeta entry point's parameters.
WAVELANE_API std::optional<Slot> findSlot(const EntryPointInfo& entryPoint, std::string_view name);

/// The same, but a name that leads nowhere is an InputError that suggests the nearest.
WAVELANE_API Slot slotNamed(const EntryPointInfo& entryPoint, std::string_view name);

/// Where a constant lies among an entry point's constant buffers.
struct Constant {
  uint32_t resource = 0;
  uint32_t offset = 0;
  const DataType* type = nullptr;
};

/// A member of a constant buffer or a part of one: "gScale", "Settings.gScale", "gLights[2].colour".
WAVELANE_API std::optional<Constant> findConstant(const EntryPointInfo& entryPoint, std::string_view name);
WAVELANE_API Constant constantNamed(const EntryPointInfo& entryPoint, std::string_view name);

/// Whether T is a number, or an array or a container of them, nested to any depth. Text is not.
template <class T>
constexpr bool holdsNumbers() {
  if constexpr (std::ranges::input_range<const T>) {
    return !std::convertible_to<const T&, std::string_view> && holdsNumbers<std::ranges::range_value_t<const T>>();
  } else {
    return std::convertible_to<T, Number>;
  }
}

/// An entry point on a device, with its bindings and constants, which stay until they are replaced. Kernels of one
/// entry point share their machine code, so keep one for each set of bindings.
///
/// One thread at a time may use a kernel.
class WAVELANE_API Kernel {
 public:
  Kernel(const Device& device, const Program& program, std::string_view entryPoint = {});
  Kernel(Kernel&&) noexcept;
  Kernel& operator=(Kernel&&) noexcept;
  ~Kernel();

  const EntryPointInfo& info() const;
  /// Whether the shader may read, or may change, what the resource holds. A buffer's counter is no part of that.
  bool reads(Slot slot) const;
  bool writes(Slot slot) const;

  /// A buffer may also stand for a whole constant buffer.
  Kernel& bind(std::string_view name, const Resource& resource);
  Kernel& bind(Slot slot, const Resource& resource);
  /// Replaces all the elements of an array of resources.
  Kernel& bind(std::string_view name, const std::vector<Resource>& resources);
  /// Forgets every binding and constant, and keeps the machine code.
  void reset();

  /// Packs one value for each of the constant's scalars, in the order of fieldsOf().
  Kernel& set(std::string_view name, std::span<const Number> values);
  Kernel& set(std::string_view name, std::initializer_list<Number> values) {
    return set(name, std::span(values.begin(), values.size()));
  }
  Kernel& set(std::string_view name, Number value) { return set(name, {value}); }
  /// Such as a `float[11]`, a `std::vector<int>`, or a matrix as a `float[4][4]` of rows.
  template <std::ranges::input_range Range>
    requires(holdsNumbers<Range>() && !std::convertible_to<const Range&, std::span<const Number>>)
  Kernel& set(std::string_view name, const Range& values) {
    std::vector<Number> numbers;
    flatten(values, numbers);
    return set(name, numbers);
  }

  /// Checks the bindings and makes the machine code, which the first dispatch would otherwise do. On `cpu` that code
  /// depends on the group counts, so with none it may still be left to the dispatch.
  void prepare(const Size3& groups = {});

  /// Rounds up to whole groups, all of whose threads run.
  Size3 groupsFor(const Size3& threads) const;
  void dispatch(const Size3& groups);
  void dispatchThreads(const Size3& threads) { dispatch(groupsFor(threads)); }
  /// One to three counts, as in `dispatchThreads({width, height})`; the others are 1.
  void dispatch(std::initializer_list<uint32_t> groups);
  void dispatchThreads(std::initializer_list<uint32_t> threads);
  /// The group counts are three words of a buffer, read when the dispatch runs.
  void dispatchIndirect(const Buffer& arguments, size_t offset = 0);

  /// For the formats and samplers that are bound.
  std::string list(Listing listing);

 private:
  template <class T>
  static void flatten(const T& value, std::vector<Number>& numbers) {
    if constexpr (std::ranges::input_range<const T>) {
      for (const auto& element : value) flatten(element, numbers);
    } else {
      numbers.push_back(value);
    }
  }

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wavelane
