// Turns a front end's calls into the IR's, and lowers each function's body as few times as it can.
//
// An IR function takes only values. What else a callee knows of its arguments, such as the variable or the resource
// that one refers to, is the call's shape, and a function is lowered once for each shape that it is called with.
// Constant arguments join the shape too, so that the front end can still fold what follows from them. That has a
// budget, except for a callee whose meaning depends on folding: a resource that only a dead branch uses need not be
// bound.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/builder.h"

namespace wavelane::front {

/// Describes the arguments of one call. It keeps the addresses of their values.
class Arguments {
 public:
  /// Integers, enumerators and addresses that the callee's code depends on.
  template <class... Facts>
  void describe(Facts... facts) {
    (shape_.push_back(word(facts)), ...);
  }
  /// While the callee is lowered, `value` is its parameter. It may be null.
  void pass(ir::Value*& value);
  /// The same, but a constant stays one whatever the budget.
  void passOrFix(ir::Value*& value);
  /// The same, but the callee is shared only with calls that pass this very value.
  void passAlone(ir::Value*& value);

 private:
  friend class Calls;

  static uint64_t word(auto fact) { return static_cast<uint64_t>(fact); }
  static uint64_t word(auto* address) { return reinterpret_cast<uintptr_t>(address); }

  std::vector<uint64_t> shape_;
  std::vector<ir::Value**> values_;
};

class Calls {
 public:
  /// With `folds`, every constant argument stays one, as a constant expression needs.
  explicit Calls(ir::Builder& builder, bool folds = false) : b_(builder), folds_(folds) {}

  /// Lowers the callee with the builder inside it, and gives its results. It must come to its end, so an early return
  /// is a Break of a Block.
  using Body = std::function<ir::Values(const ir::Inst& function)>;
  struct Called {
    const ir::Inst* function;
    ir::Values results;
  };
  /// `callee` tells the source's functions apart. A result that is a constant, or a parameter, is known to the caller.
  Called call(const void* callee, const std::string& name, const Arguments& arguments, const Body& body);

  /// Says that the callees being lowered rely on a value that is a constant, as to leave out a branch. Their constant
  /// arguments then stay constants whatever the budget.
  void relyOnConstant() { ++reliances_; }

  /// The private variables that a body adds are its function's locals, except for those that `add` does.
  void addLasting(const std::function<void()>& add);
  bool isLasting(uint32_t variable) const;
  /// For a function that leaves its result in a variable of its own. That becomes the caller's, and the function is
  /// not called again.
  void takeResult(const ir::Inst* function, uint32_t firstVariable, uint32_t count);

 private:
  struct Instance {
    ir::Inst* function = nullptr;
    ir::Values results;  ///< Constants, the function's parameters, and its results.
    bool reusable = true;
  };
  /// What has been lowered of one callee for the sake of constants.
  struct Spent {
    size_t instances = 0;
    size_t instructions = 0;
    bool reliesOnConstants = false;
  };

  Instance lower(const std::string& name, const std::vector<ir::Value**>& passed, const Body& body);
  void claimVariables(size_t first, std::optional<uint32_t> function);
  Called emitCall(const Instance& instance, const ir::Values& arguments);

  ir::Builder& b_;
  const bool folds_;
  std::map<std::vector<uint64_t>, Instance> instances_;
  std::unordered_map<const ir::Inst*, Instance*> byFunction_;
  std::unordered_map<const void*, Spent> spent_;
  size_t reliances_ = 0;
  std::vector<bool> claimed_;  ///< By variable.
};

}  // namespace wavelane::front
