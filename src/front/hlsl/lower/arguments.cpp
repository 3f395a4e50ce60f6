#include "front/hlsl/lower/arguments.h"

#include <memory>

namespace wavelane::hlsl {
namespace {

/// All of the operand that is not a value.
void describe(front::Arguments& arguments, const Operand& operand) {
  const auto& [memberOffset, isFixed, firstObject, objectIndex] = operand.uniform;
  arguments.describe(operand.kind, operand.type, operand.values.size(), operand.readOnly, operand.precise,
                     operand.scalar, operand.bits, operand.instance != nullptr);
  operand.place.describe(arguments);
  arguments.describe(memberOffset, isFixed, firstObject, operand.texel.element, operand.texel.channels.size());
  for (const uint32_t channel : operand.texel.channels) arguments.describe(channel);
  if (operand.instance != nullptr) describe(arguments, *operand.instance);
}

}  // namespace

void forEachValue(Operand& operand, const std::function<void(Value*&)>& visit) {
  for (Value*& value : operand.values) visit(value);
  operand.place.forEachValue(visit);
  visit(operand.resource.number);
  // A buffer's place has the index already.
  if (operand.kind == Operand::Kind::Texel) visit(operand.resource.index);
  visit(operand.uniform.objectIndex);
  visit(operand.texel.chosen);
  if (operand.instance == nullptr) return;
  const auto instance = std::make_shared<Operand>(*operand.instance);
  operand.instance = instance;
  forEachValue(*instance, visit);
}

// The constants of an address, and the numbers of resources, decide what the shader is found to use.
void passOperand(front::Arguments& arguments, Operand& operand, bool returnsResources) {
  describe(arguments, operand);
  const bool isPlainData =
      operand.kind == Operand::Kind::Scalars && operand.type->extent.objects == 0 && operand.instance == nullptr;
  forEachValue(operand, [&](Value*& value) {
    if (isPlainData) return arguments.pass(value);
    // A parameter is taken to be any resource that any call passes. One caller's must not seem to reach another.
    if (returnsResources) return arguments.passAlone(value);
    arguments.passOrFix(value);
  });
}

}  // namespace wavelane::hlsl
