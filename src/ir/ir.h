// The IR: one kernel and its functions, in structured SSA over scalars.
//
// A region is a list of instructions that ends in a terminator. A value is visible in the rest of its region and in
// the regions nested there; it leaves a construct only as one of the construct's results.
//
//   Block     One region.
//   If        Two regions, of which each thread runs one.
//   Loop      One region, whose parameters start as the loop's operands.
//   Break     Leaves `target`, any construct around it; its operands become that construct's results. Ending an
//             arm of an If is a Break of that If, and returning is a Break of the kernel's root.
//   Continue  Repeats its loop with new parameters. Only the loop's own region may end in it, so a `continue`
//             statement is a Break of a Block inside the loop.
//   Function  One region, which runs only when it is called. It sees its parameters and the kernel's variables, but
//             no other value, and it returns by a Break of itself. Its results only give the types of a Call's.
//   Call      Runs `target`, an earlier Function, so there is no recursion. The Functions come first in the root.
//
// Threads that enter a construct together, and leave it by a Break of that construct, go on together.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ir/barrier.h"
#include "ir/float_controls.h"
#include "ir/ops.h"
#include "ir/type.h"
#include "support/source.h"
#include "wavelane/reflection.h"

namespace wavelane::ir {

struct Inst;

/// A constant, an instruction's result, or a parameter.
struct Value {
  Type type = Type::I32;
  uint32_t id = 0;      ///< Below Kernel::valueCount(), for side tables.
  Inst* def = nullptr;  ///< Null for a constant; the Loop or Function for a parameter.
  uint64_t bits = 0;    ///< A constant's bits, zero-extended.

  bool isConstant() const { return def == nullptr; }
  bool is(uint64_t constant) const { return isConstant() && bits == constant; }
};

using Values = std::vector<Value*>;
using Region = std::vector<Inst*>;

/// Tap marks a TexelLoad that a sampler makes, which may be out of range on purpose. ReadIndex and WriteIndex mark a
/// ULt of an index and a constant count. Where it fails, the checker takes its result as undefined, or reports a write.
/// AtomicLoad marks an atomic that changes nothing, and AtomicStore an exchange whose result is unused, where the
/// source has a load or a store. Those promise less than a read-modify-write does, so a device may carry them out as
/// such. NonUniform marks a Select that passes on an index which may differ within a wave: see Builder::nonUniform.
/// ResourceIndex marks a Select that the checker adds, to restate an index into the array of resources `object`.
enum class Hint : uint8_t {
  None,
  Unroll,
  DontUnroll,
  Flatten,
  Branch,
  Tap,
  ReadIndex,
  WriteIndex,
  AtomicLoad,
  AtomicStore,
  NonUniform,
  ResourceIndex
};

struct Inst {
  Op op = Op::Block;
  Combine combine = Combine::Add;
  Hint hint = Hint::None;
  bool precise = false;
  Scope scope = Scope::Device;  ///< Of an atomic: the threads whose atomics cannot interrupt it.
  Barrier barrier;              ///< Of a Barrier.
  uint32_t id = 0;              ///< Below Kernel::instCount(), for side tables.
  Location location;
  uint32_t inlinedAt = 0;  ///< One more than an index in Kernel::callSites, or 0.
  uint32_t object = 0;
  uint32_t sampler = 0;
  uint32_t immediate = 0;  ///< For code that treats all alike. Other code uses the accessor that names it.
  Values operands;
  Values results;
  Values parameters;
  std::vector<Region> regions;
  Inst* target = nullptr;

  Value* result() const { return results.front(); }

  // Operands and immediates by the names in ops.def. It is an internal error to ask for one that the operation lacks.

  Value* operand(Role role) const { return operands[positionOf(op, role)]; }
  void setOperand(Role role, Value* value) { operands[positionOf(op, role)] = value; }
  Value* a() const { return operand(Role::A); }
  Value* b() const { return operand(Role::B); }
  Value* ifTrue() const { return operand(Role::IfTrue); }
  Value* ifFalse() const { return operand(Role::IfFalse); }
  Value* value() const { return operand(Role::Value); }
  Value* samplerIndex() const { return operand(Role::SamplerIndex); }
  Value* condition() const { return operand(Role::Condition); }
  Value* arrayIndex() const { return operand(Role::ArrayIndex); }
  Value* element() const { return operand(Role::Element); }
  Value* offset() const { return operand(Role::Offset); }
  Value* x() const { return operand(Role::X); }
  Value* y() const { return operand(Role::Y); }
  Value* z() const { return operand(Role::Z); }
  Value* mip() const { return operand(Role::Mip); }
  Value* lane() const { return operand(Role::Lane); }
  /// What a store writes, or what an atomic works with.
  std::span<Value* const> data() const { return std::span(operands).subspan(positionOf(op, Role::Data)); }
  /// Of arithmetic: the type that it works on, which a comparison's or a conversion's result does not tell.
  Type operandType() const { return operands.back()->type; }
  /// Of any access: its operands before the data, and its data or else what it loads.
  std::span<Value* const> address() const;
  std::span<Value* const> payload() const;

  uint32_t get(Immediate which) const;
  void set(Immediate which, uint32_t value);
  uint32_t axis() const { return get(Immediate::Axis); }
  uint32_t component() const { return get(Immediate::Component); }
  uint32_t texelBytes() const { return get(Immediate::TexelBytes); }
  uint32_t channel() const { return get(Immediate::Channel); }
  bool measures() const { return get(Immediate::Measures) != 0; }
  uint32_t constantIndex() const { return get(Immediate::ConstantIndex); }
  uint32_t gaps() const { return get(Immediate::Gaps); }
  uint32_t waves() const { return get(Immediate::Waves); }
  bool pollsResource() const { return get(Immediate::PollsResource) != 0; }
  uint32_t clusterSize() const { return get(Immediate::ClusterSize); }
  bool bounded() const { return get(Immediate::Bounded) != 0; }
};

inline bool isFrom(const Value* value, Op op) { return !value->isConstant() && value->def->op == op; }
inline bool isGroupSync(const Inst& inst) { return inst.op == Op::Barrier && inst.barrier.waitsForGroup(); }

inline bool isCounting(const Inst& inst) { return inst.op == Op::Increment || inst.op == Op::Decrement; }

/// Whether BufferLoad and its kin serve the kind, and whether TextureLoad and its kin do.
constexpr bool isPlainBuffer(ResourceKind kind) {
  using enum ResourceKind;
  return kind == ConstantBuffer || kind == StructuredBuffer || kind == RawBuffer || kind == DeviceMemory;
}
constexpr bool holdsTexels(ResourceKind kind) { return !isPlainBuffer(kind) && kind != ResourceKind::Sampler; }

enum class Space : uint8_t { Private, GroupShared, Constant };

/// An array of short vectors. Front ends split a struct into a variable for each member, store a matrix as an array
/// of its rows, and flatten nested arrays.
struct Variable {
  /// With "[]" wherever an index goes, as in "tile[][]" or "lights[].colour".
  std::string name;
  Space space = Space::Private;
  ScalarType scalar = ScalarType::UInt32;
  uint32_t components = 1;
  std::vector<uint32_t> dimensions;  ///< One for each "[]", outermost first.
  Location location;
  std::vector<uint64_t> contents;  ///< Of a Constant variable: each element's components in turn.
  /// The `object` of the Function whose local this is, so that each call finds it undefined.
  std::optional<uint32_t> localTo;

  Type type() const;
  uint32_t count() const;
};

Type typeOf(ScalarType scalar);
/// An integer is taken as unsigned.
ScalarType scalarOf(Type type);

/// What a Vulkan driver must be asked for, so that threads go on together as the head of this file says.
enum class Reconvergence : uint8_t { Unstated, SubgroupUniform, Maximal };

/// A call that was inlined.
struct CallSite {
  uint32_t function = 0;  ///< The callee, as an index in Kernel::functionNames.
  Location location;
  uint32_t inlinedAt = 0;  ///< Of the call itself, as in Inst.
};

/// Owns its instructions and values, which keep their addresses when it moves.
class Kernel {
 public:
  /// The root is an empty Block.
  Kernel();
  Kernel(Kernel&&) = default;
  Kernel& operator=(Kernel&&) = default;

  /// A copy without the instructions that passes have dropped.
  Kernel clone() const;

  Inst* newInst(Op op, Location location = {});
  Value* newValue(Type type, Inst* def);
  /// Equal constants are one Value.
  Value* constant(Type type, uint64_t bits);

  size_t valueCount() const { return values_.size(); }
  size_t instCount() const { return insts_.size(); }
  Region& body() const { return root->regions[0]; }
  /// The Functions at the head of the body.
  std::span<Inst* const> functions() const;
  /// Puts instructions where the kernel starts to run, after the Functions.
  void prepend(const Region& insts) const;
  const ResourceInfo& resource(const Inst& inst) const { return entry.resources[inst.object]; }
  uint32_t threadsPerGroup() const { return entry.groupSize[0] * entry.groupSize[1] * entry.groupSize[2]; }

  EntryPointInfo entry;
  FloatControls floats;
  Reconvergence reconvergence = Reconvergence::Unstated;
  MemoryModel memoryModel = MemoryModel::Direct3D;
  std::vector<Variable> variables;
  std::vector<std::string> messages;
  std::vector<std::string> functionNames;
  std::vector<CallSite> callSites;
  /// It is the CPU's wave form, which has operations and wider accesses of its own.
  bool isWaveForm = false;
  /// If set, is given the kernel's text after each pass.
  std::function<void(std::string_view pass, const std::string& text)> afterPass;
  std::shared_ptr<const SourceMap> sources;
  Inst* root;

 private:
  std::deque<Inst> insts_;
  std::deque<Value> values_;
  std::array<std::unordered_map<uint64_t, Value*>, static_cast<size_t>(Type::F64) + 1> constants_;
};

/// Visits instructions in program order, a construct before its contents.
template <class Visitor>
void walk(const Region& region, Visitor&& visit) {
  for (Inst* inst : region) {
    visit(*inst);
    for (const Region& nested : inst->regions) walk(nested, visit);
  }
}

/// Copies instructions into a kernel, which may be their own. Values and targets that were neither copied nor
/// mapped stay as they are.
class Cloner {
 public:
  explicit Cloner(Kernel& into) : into_(into) {}

  void map(const Value* from, Value* to) { copyOf(from) = to; }
  void map(const Inst* from, Inst* to) { targets_[from] = to; }
  Value* operator()(Value* value);
  Inst* clone(const Inst& inst);

 private:
  /// Pages of neighbouring ids suit both a few instructions and a whole kernel.
  static constexpr uint32_t kPage = 64;
  Value*& copyOf(const Value* value) { return pages_[value->id / kPage][value->id % kPage]; }

  Kernel& into_;
  std::unordered_map<uint32_t, std::array<Value*, kPage>> pages_;
  std::unordered_map<const Inst*, Inst*> targets_;
};

}  // namespace wavelane::ir
