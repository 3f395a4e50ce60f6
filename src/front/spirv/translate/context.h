#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>

#include "front/calls.h"
#include "front/places.h"
#include "front/spirv/binary/binary.h"
#include "ir/builder.h"
#include "wavelane/compile_options.h"

namespace wavelane::spirv_reader {

using ir::Value;
using ir::Values;

/// What every part of the translator works with: the module, and the kernel that is being built from it.
class Context {
 public:
  Context(const Binary& module, const CompileOptions& given) : binary(module), options(given) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  // Each throws a CompileError at the instruction in hand.
  [[noreturn]] void fail(const std::string& message) const { binary.fail(b.location, message); }
  [[noreturn]] void unsupported(const std::string& what) const {
    binary.fail(b.location, what + " is not supported", diag::Unsupported);
  }
  [[noreturn]] void exceed(const std::string& message) const { binary.fail(b.location, message, diag::Limit); }
  [[noreturn]] void invalid(const std::string& why) const { binary.invalid(why, b.location); }
  /// Refuses an id with a decoration that would otherwise be ignored, though it may change a result.
  void checkDecorations(Id id) const;
  /// Runs `declare`. If that meets something that is not supported, the error waits for a use of the id.
  void declareOrPostpone(Id id, const std::function<void()>& declare);
  void throwIfPostponed(Id id) const;

  /// Its OpName, or else its number.
  std::string nameOf(Id id) const;

  /// Counts work that makes no instructions, so that a small module cannot take a long time.
  void spend(uint64_t work) { work_ += work; }
  void checkWork() const;

  bool isInWorkgroup(const front::Place& place) const;

  /// Runs `build` with the builder at the end of the prologue.
  void inPrologue(Location location, const std::function<void()>& build);

  const Binary& binary;
  const Annotations& annotations = binary.annotations;
  const CompileOptions& options;
  ir::Kernel kernel;
  ir::Builder b{kernel};
  front::Places places{b};
  front::Calls calls{b};
  ir::Region prologue;  ///< Goes before the entry point's first instruction.
  /// The buffer that stands for workgroup memory with an explicit layout, if there is any. See WorkgroupBlocks.
  std::optional<uint32_t> blockMemory;

 private:
  uint64_t work_ = 0;
  std::unordered_map<Id, std::exception_ptr> postponed_;
};

}  // namespace wavelane::spirv_reader
