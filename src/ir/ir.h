// The IR: one kernel, fully inlined, in structured SSA over scalars.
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
//
// Threads that enter a construct together, and leave it by a Break of that construct, go on together.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/barrier.h"
#include "ir/float_controls.h"
#include "ir/ops.h"
#include "support/source.h"
#include "wavelane/reflection.h"

namespace wavelane::ir {

enum class Type : uint8_t { Bool, I16, I32, I64, F16, F32, F64 };

constexpr bool isFloat(Type type) { return type >= Type::F16; }
constexpr bool isInteger(Type type) { return type != Type::Bool && !isFloat(type); }
constexpr unsigned bitWidth(Type type) { return std::array{1, 16, 32, 64, 16, 32, 64}[static_cast<size_t>(type)]; }
constexpr unsigned byteSize(Type type) { return type == Type::Bool ? 4 : bitWidth(type) / 8; }
constexpr uint64_t allBits(Type type) { return ~uint64_t{0} >> (64 - bitWidth(type)); }

struct Inst;

/// A constant, an instruction's result, or a loop's parameter.
struct Value {
  Type type = Type::I32;
  uint32_t id = 0;      ///< Below Kernel::valueCount(), for side tables.
  Inst* def = nullptr;  ///< Null for a constant; the Loop for a parameter.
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
  uint32_t object = 0;
  uint32_t sampler = 0;
  uint32_t immediate = 0;
  Values operands;
  Values results;
  Values parameters;
  std::vector<Region> regions;
  Inst* target = nullptr;

  Value* result() const { return results.front(); }
};

inline bool isFrom(const Value* value, Op op) { return !value->isConstant() && value->def->op == op; }
inline bool isGroupSync(const Inst& inst) { return inst.op == Op::Barrier && inst.barrier.waitsForGroup(); }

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

  Type type() const;
  uint32_t count() const;
};

Type typeOf(ScalarType scalar);
/// An integer is taken as unsigned.
ScalarType scalarOf(Type type);

/// What a Vulkan driver must be asked for, so that threads go on together as the head of this file says.
enum class Reconvergence : uint8_t { Unstated, SubgroupUniform, Maximal };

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
  const ResourceInfo& resource(const Inst& inst) const { return entry.resources[inst.object]; }
  uint32_t threadsPerGroup() const { return entry.groupSize[0] * entry.groupSize[1] * entry.groupSize[2]; }

  EntryPointInfo entry;
  FloatControls floats;
  Reconvergence reconvergence = Reconvergence::Unstated;
  MemoryModel memoryModel = MemoryModel::Direct3D;
  std::vector<Variable> variables;
  std::vector<std::string> messages;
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
