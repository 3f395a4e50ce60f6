#include "ir/validate.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "ir/evaluate.h"
#include "ir/matrix_product.h"
#include "ir/text.h"
#include "support/check.h"

namespace wavelane::ir {
namespace {

constexpr size_t kContextBytes = 1500;

bool sameTypes(const Values& a, const Values& b) { return std::ranges::equal(a, b, {}, &Value::type, &Value::type); }

bool allOf(std::span<Value* const> values, Type type) {
  return std::ranges::all_of(values, [&](const Value* value) { return value->type == type; });
}

/// Matches one side of a signature. `shared` is the type of its capitalised words.
bool matches(const Parameters& side, const Values& values, std::optional<Type>& shared) {
  if (values.size() < side.least() || (values.size() > side.count && !side.repeats())) return false;
  for (size_t i = 0; i < values.size(); ++i) {
    const TypeRule rule = side.items[std::min(i, side.count - 1)].type;
    const Type type = values[i]->type;
    if (!rule.allows(type) || (rule.shared && shared.value_or(type) != type)) return false;
    if (rule.shared) shared = type;
  }
  return true;
}

bool suits(Op op, const ResourceInfo& resource) {
  using enum Op;
  const bool buffer = op == BufferLoad || op == BufferStore || op == BufferAtomic || op == BufferSize;
  if (op == Increment || op == Decrement) return resource.kind == ResourceKind::StructuredBuffer;
  return resource.kind != ResourceKind::Sampler && buffer == isPlainBuffer(resource.kind);
}

class Validator {
 public:
  explicit Validator(const Kernel& kernel)
      : kernel_(kernel), visible_(kernel.valueCount()), seen_(kernel.instCount()), open_(kernel.instCount()) {}

  void run() {
    current_ = kernel_.root;
    for (const Variable& variable : kernel_.variables) {
      const size_t size = variable.space == Space::Constant ? size_t{variable.count()} * variable.components : 0;
      check(variable.contents.size() == size, "a variable's contents do not match its size");
    }
    check(kernel_.root->op == Op::Block && kernel_.root->results.empty(), "the root is not a Block without results");
    construct(*kernel_.root);
  }

 private:
  void check(bool holds, const char* breach) const {
    if (holds) return;
    const std::string mark = std::string("<<< ") + breach;
    const std::string text = print(kernel_, [&](const Inst& inst) { return &inst == current_ ? mark : ""; });
    const size_t at = text.find(mark);
    const size_t first = at == std::string::npos || at < kContextBytes ? 0 : text.rfind('\n', at - kContextBytes) + 1;
    internalError(std::string("invalid IR: ") + breach + "\n" + text.substr(first, text.find('\n', at) - first));
  }

  void show(const Values& values, const Inst& def, bool visible) {
    for (const Value* value : values) {
      check(value->def == &def && value->id < visible_.size(), "a value belongs to another instruction");
      visible_[value->id] = visible ? value : nullptr;
    }
  }

  void construct(const Inst& inst) {
    check(inst.regions.size() == (inst.op == Op::If ? 2U : 1U), "wrong number of regions");
    check(inst.op == Op::Function || sameTypes(inst.parameters, inst.op == Op::Loop ? inst.operands : Values{}),
          "the parameters do not match the operands");
    open_[inst.id] = true;
    show(inst.parameters, inst, true);
    for (const Region& region : inst.regions) {
      current_ = &inst;
      check(!region.empty(), "a region is empty");
      for (const Inst* nested : region) instruction(*nested, inst, nested == region.back());
      for (const Inst* nested : region) show(nested->results, *nested, false);
    }
    show(inst.parameters, inst, false);
    open_[inst.id] = false;
    current_ = &inst;
  }

  void instruction(const Inst& inst, const Inst& owner, bool last) {
    current_ = &inst;
    check(inst.id < seen_.size() && !seen_[inst.id], "an instruction stands twice, or is another kernel's");
    seen_[inst.id] = true;
    check(has(inst.op, kTerminator) == last, "a region must end in its only terminator");
    for (const Value* operand : inst.operands) {
      check(operand != nullptr && operand->id < visible_.size(), "an operand is missing, or is another kernel's");
      check(operand->isConstant() || visible_[operand->id] == operand, "an operand is not visible here");
    }
    types(inst);
    if (inst.op == Op::Function) {
      function(inst);
    } else if (has(inst.op, kConstruct)) {
      construct(inst);
    }
    if (has(inst.op, kTerminator)) terminator(inst, owner);
    if (has(inst.op, kVariable)) variableAccess(inst);
    if (has(inst.op, kResource)) resourceAccess(inst);
    if (inst.op == Op::Print || inst.op == Op::AssertFailed)
      check(inst.object < kernel_.messages.size(), "no such message");
    if (immediateOf(inst.op) == Immediate::Axis) check(inst.axis() < 3, "no such axis");
    if (inst.op == Op::WaveMultiply) matrixProduct(inst);
    if (inst.op == Op::Call) call(inst);
    show(inst.results, inst, inst.op != Op::Function);
  }

  // No value is visible yet where a Function stands, and closing the root keeps its Breaks inside.
  void function(const Inst& inst) {
    const std::span functions = kernel_.functions();
    check(std::ranges::find(functions, &inst) != functions.end(), "a function is not at the head of the root");
    check(inst.object < kernel_.functionNames.size(), "the function has no name");
    open_[kernel_.root->id] = false;
    construct(inst);
    open_[kernel_.root->id] = true;
  }

  void call(const Inst& inst) const {
    const Inst* callee = inst.target;
    check(callee != nullptr && callee->op == Op::Function && callee->id < seen_.size() && seen_[callee->id] &&
              !open_[callee->id],
          "the target is not an earlier function");
    check(sameTypes(inst.operands, callee->parameters) && sameTypes(inst.results, callee->results),
          "the call does not match its function");
  }

  void matrixProduct(const Inst& inst) const {
    const uint32_t waveSize = kernel_.entry.waveSize;
    check(waveSize != 0, "the kernel has no wave size of its own");
    check(bitWidth(inst.result()->type) >= 32, "a product of matrices is of 32 or 64 bits");
    const auto shape = MatrixProduct::of(inst);
    const size_t factors = size_t{shape.leftValues(waveSize)} + shape.rightValues(waveSize);
    check(inst.results.size() == shape.resultValues(waveSize) && inst.operands.size() == factors + inst.results.size(),
          "the values do not match the shape");
  }

  void types(const Inst& inst) const {
    const Signature& signature = signatureOf(inst.op);
    std::optional<Type> shared;
    check(matches(signature.operands, inst.operands, shared), "the operands do not match the signature");
    check(matches(signature.results, inst.results, shared), "the results do not match the signature");
    check(inst.immediate == 0 || immediateOf(inst.op) != Immediate::None, "the operation has no immediate");
    check(kernel_.isWaveForm || !has(inst.op, kWaveFormOnly), "only the wave form has this operation");
    if (isArithmetic(inst.op)) {
      check(accepts(inst.op, inst.result()->type, inst.operandType()), "the widths do not suit the conversion");
    }
    if (has(inst.op, kAtomic) && shared) {
      const size_t count = inst.combine == Combine::CompareExchange ? 2 : 1;
      check(inst.payload().size() == count && allOf(inst.payload(), *shared), "wrong operands for this atomic");
    }
  }

  void terminator(const Inst& inst, const Inst& owner) const {
    check(inst.target != nullptr && inst.target->id < open_.size() && open_[inst.target->id],
          "the target is not around this instruction");
    if (inst.op == Op::Continue) {
      check(inst.target == &owner && owner.op == Op::Loop, "only a loop's own region may continue it");
    }
    check(sameTypes(inst.operands, inst.op == Op::Break ? inst.target->results : inst.target->parameters),
          "the operands do not match the target");
  }

  void variableAccess(const Inst& inst) const {
    check(inst.object < kernel_.variables.size(), "no such variable");
    const Variable& variable = kernel_.variables[inst.object];
    check(variable.space != Space::Constant || !has(inst.op, kWrites), "a constant variable is written");
    if (inst.op == Op::Declare) return check(variable.space == Space::Private, "only a private variable is declared");
    check(allOf(inst.payload(), variable.type()), "the type is not the variable's");
    const size_t count = inst.op == Op::Atomic ? 1 : inst.payload().size();
    check(inst.component() + count <= variable.components, "the variable has too few components");
  }

  void resourceAccess(const Inst& inst) const {
    const std::vector<ResourceInfo>& resources = kernel_.entry.resources;
    check(inst.object < resources.size(), "no such resource");
    check(suits(inst.op, resources[inst.object]), "wrong kind of resource");
    check(resources[inst.object].writable || !has(inst.op, kWrites), "a read-only resource is written");
    if (hasOperand(inst.op, Role::Element)) {
      const bool isAddress = resources[inst.object].kind == ResourceKind::DeviceMemory;
      check(inst.element()->type == (isAddress ? Type::I64 : Type::I32), "an address is an i64, and an element an i32");
    }
    if (has(inst.op, kSampler)) {
      check(inst.sampler < resources.size() && resources[inst.sampler].kind == ResourceKind::Sampler,
            "no such sampler");
    }
    if (inst.op == Op::BufferLoad || inst.op == Op::BufferStore || inst.op == Op::TextureLoad ||
        inst.op == Op::TextureStore) {
      scalars(inst);
    }
  }

  void scalars(const Inst& access) const {
    const auto scalars = access.payload();
    const auto isWord = [](const Value* value) { return bitWidth(value->type) == 32; };
    if (kernel_.isWaveForm && scalars.size() <= 32 && std::ranges::all_of(scalars, isWord)) return;
    check(scalars.size() <= 4 && scalars[0]->type != Type::Bool && allOf(scalars, scalars[0]->type),
          "an access is of one to four scalars of one type, never bool");
    check(access.immediate == 0, "only the wave form has gaps in a store");
  }

  const Kernel& kernel_;
  const Inst* current_ = nullptr;
  std::vector<const Value*> visible_;
  std::vector<bool> seen_;
  std::vector<bool> open_;
};

}  // namespace

void validate(const Kernel& kernel) { Validator(kernel).run(); }

}  // namespace wavelane::ir
