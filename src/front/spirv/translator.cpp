#include "front/spirv/translator.h"

#include <fmt/core.h>

#include "front/group_limits.h"
#include "ir/validate.h"

namespace wavelane::spirv_reader {
namespace {

/// Instructions and scalars, after inlining.
constexpr uint64_t kMaxWork = 4'000'000;

}  // namespace

ir::Kernel Translator::run(const EntryPoint& entryPoint) && {
  kernel_.entry.name = entryPoint.name;
  kernel_.sources = binary_.sources;
  kernel_.memoryModel = binary_.vulkanMemoryModel ? ir::MemoryModel::Vulkan : ir::MemoryModel::Glsl;
  for (const Instruction& inst : binary_.declarations) translate(inst);
  b_.location = {};
  for (const auto& [name, value] : options_.specializations) {
    if (std::ranges::count(specializable_, name) != 0) continue;
    fail(fmt::format("there is no specialisation constant '{}'{}", name, suggestName(name, specializable_)));
  }
  findGroupSize(entryPoint);
  Diagnostics diagnostics(*binary_.sources);
  front::checkGroupSize(kernel_.entry.groupSize, {}, diagnostics);
  diagnostics.throwIfErrors();

  frame_ = {.function = &binary_.functions.at(entryPoint.function), .body = kernel_.root};
  follow(frame_.function->entry);
  if (initialisesGroupMemory_) {
    ir::Builder(kernel_, prologue_).barrier(ir::kGroupMemoryBarrier.withGroupSync());
  }
  kernel_.body().insert(kernel_.body().begin(), prologue_.begin(), prologue_.end());
  repairScopes(kernel_);
  mergeResources(kernel_, counters(), readOnly_);
  try {
    ir::validate(kernel_);
  } catch (const Error& error) {
    // SPIRV-Tools does not check the types of every instruction's operands.
    binary_.fail({}, std::string("the module cannot be translated; it may be invalid: ") + error.what());
  }
  front::measureGroupMemory(kernel_, diagnostics);
  diagnostics.throwIfErrors();
  return std::move(kernel_);
}

void Translator::begin(const Instruction& inst) {
  b_.location = inst.location;
  b_.precise = options_.strictFloats || binary_.decoration(inst.result, spv::DecorationNoContraction);
  if (++work_ + kernel_.instCount() > kMaxWork)
    fail(fmt::format("the kernel has more than {} operations once inlined", kMaxWork));
}

void Translator::translate(const Instruction& inst) {
  begin(inst);
  if (inst.op == spv::OpFunctionCall) return call(inst);
  if (inst.op == spv::OpExtInst) return glsl(inst);
  if (memory(inst) || composite(inst) || binary(inst) || unary(inst) || declare(inst) || matrix(inst) ||
      bitField(inst) || extended(inst) || atomic(inst) || image(inst) || subgroup(inst)) {
    if (binary_.decoration(inst.result, spv::DecorationNonUniform)) markNonUniform(objects_[inst.result]);
    return;
  }
  unsupported(inst.name());
}

/// Vulkan asks for the decoration on the pointer, image or sampler. On any other value it says nothing.
void Translator::markNonUniform(Object& chosen) {
  for (Value** slot : {&chosen.place.slot, &chosen.image.slot, &chosen.sampler.slot}) {
    if (*slot != nullptr) *slot = b_.nonUniform(*slot);
  }
}

const Object& Translator::object(Id id) {
  if (const auto unused = unusedVariables_.extract(id)) {
    const ir::Builder current = std::exchange(b_, ir::Builder(kernel_, prologue_));
    b_.location = unused.mapped()->location;
    declareVariable(*unused.mapped());
    b_ = current;
  }
  const auto found = objects_.find(id);
  if (found == objects_.end()) fail(fmt::format("%{} has no value here", id));
  work_ += found->second.scalars.size() / 4;
  return found->second;
}

const ir::Values& Translator::data(Id id) {
  const Object& found = object(id);
  if (found.place.type != nullptr || found.image.slot != nullptr || found.sampler.slot != nullptr) {
    unsupported("a pointer, image or sampler that is chosen, stored or returned at run time");
  }
  return found.scalars;
}

uint32_t Translator::number(Id id) {
  const Value* value = scalar(id);
  if (!value->isConstant()) fail(fmt::format("%{} must be a constant", id));
  return static_cast<uint32_t>(std::min<uint64_t>(value->bits, UINT32_MAX));
}

void Translator::define(const Instruction& inst, Values scalars) {
  const Type& type = typeOf(inst.type);
  if (scalars.size() != type.scalars) fail(fmt::format("the operands of {} do not suit its result", inst.name()));
  objects_[inst.result] = {&type, std::move(scalars)};
}

ir::Value* Translator::resize(Value* value, ir::Type type, bool isSigned) {
  return b_.convert(bitWidth(type) < bitWidth(value->type) ? ir::Op::ITrunc
                    : isSigned                             ? ir::Op::SExt
                                                           : ir::Op::ZExt,
                    type, value);
}

ir::Values Translator::zeros(const Type& type) {
  Values values;
  if (type.scalars == 0) return values;
  for (ir::Type each : front::flatten(layoutOf(type))) values.push_back(b_.constant(each, 0));
  work_ += values.size();
  return values;
}

}  // namespace wavelane::spirv_reader
