// Memory: the elements of textures and typed buffers.
#include <algorithm>
#include <numeric>

#include "front/hlsl/bounds.h"
#include "front/hlsl/lower/memory.h"

namespace wavelane::hlsl {
namespace {

using ir::Op;

/// Whether each scalar takes two of a texel's 32-bit channels.
bool isSplit(const Type* element) {
  const Scalar scalar = firstScalar(element);
  return ir::bitWidth(irType(scalar)) == 64 && (isFloat(scalar) || element->size() > 1);
}

Scalar channelOf(const Type* element) {
  const Scalar scalar = firstScalar(element);
  if (isSplit(element)) return Scalar::UInt;
  if (irType(scalar) == ir::Type::I64) return scalar;
  return isFloat(scalar) ? Scalar::Float : isSigned(scalar) ? Scalar::Int : Scalar::UInt;
}

}  // namespace

Operand Memory::texel(const Type* texture, Handle resource, const Values& coordinates, Value* level) {
  const ObjectInfo& object = *texture->object;
  Values at(4, b_.u32(0));
  std::copy_n(coordinates.begin(), object.dimensions(), at.begin());
  if (object.is(kLayered)) at[2] = coordinates[object.dimensions()];
  if (object.is(kMultisample) && object.is(kLayered)) {
    Value* sample = level != nullptr ? level : b_.u32(0);
    Value* exists = b_(Op::ULt, sample, b_.u32(texture->count));
    exists = b_(Op::And, exists, b_(Op::ULt, at[2], b_.u32(kMaxLayers)));
    at[2] = b_(Op::Select, exists, front::scaled(b_, at[2], texture->count, sample), b_.u32(kMaxLayers));
  } else if (level != nullptr) {
    at[object.is(kMultisample) ? 2 : 3] = level;
  }
  std::vector<uint32_t> channels(texture->element->size());
  std::iota(channels.begin(), channels.end(), 0);
  return {.kind = Operand::Kind::Texel,
          .type = texture->element,
          .values = std::move(at),
          .readOnly = !object.is(kWritable),
          .resource = resource,
          .texel = {texture->element, std::move(channels)}};
}

std::vector<ir::Type> Memory::texelTypes(const Type* element) {
  const ir::Type channel = irType(channelOf(element));
  return std::vector(channel == ir::Type::I64 ? 1 : 4, channel);
}

Values Memory::fromTexel(const Type* element, const Values& texel) {
  const Scalar scalar = firstScalar(element);
  Values values;
  for (uint32_t i = 0; i < element->size(); ++i) {
    if (irType(scalar) == ir::Type::F16) {
      // A texture unit narrows toward zero, so a finite texel stays finite.
      Value* bits = b_.convert(Op::ITrunc, ir::Type::I16, b_(Op::PackHalf, texel[i]));
      values.push_back(b_.convert(Op::Bitcast, ir::Type::F16, bits));
    } else if (!isSplit(element)) {
      values.push_back(convert(b_, texel[i], channelOf(element), scalar));
    } else {
      values.push_back(b_.convert(Op::Bitcast, irType(scalar), joinWords(b_, texel[2 * i], texel[2 * i + 1])));
    }
  }
  return values;
}

Values Memory::loadWholeTexel(const Operand& operand) {
  const Type* element = operand.texel.element;
  return fromTexel(element, emit(Op::TextureLoad, operand.resource, operand.values, texelTypes(element))->results);
}

Values Memory::loadTexel(const Operand& operand) {
  const Values whole = loadWholeTexel(operand);
  Values values;
  for (const uint32_t channel : operand.texel.channels) values.push_back(whole[channel]);
  if (operand.texel.chosen != nullptr)
    values.assign(operand.type->size(), front::choose(b_, operand.texel.chosen, values));
  return values;
}

/// A texel is written whole. As with Direct3D's compilers, channels that the element type lacks repeat the first.
void Memory::storeTexel(const Operand& operand, std::span<Value* const> values) {
  const auto& [element, channels, chosen] = operand.texel;
  if (chosen != nullptr) {
    for (uint32_t i = 0; i < channels.size(); ++i) {
      Operand one = operand;
      one.texel = {element, {channels[i]}};
      b_.when(b_(Op::IEq, chosen, b_.u32(i)), [&] { storeTexel(one, values); });
    }
    return;
  }
  Values whole = channels.size() < element->size() ? loadWholeTexel(operand) : Values(element->size());
  for (size_t i = 0; i < values.size(); ++i) whole[channels[i]] = values[i];
  Values data;
  for (Value* value : whole) {
    if (isSplit(element)) {
      const auto [low, high] = splitWords(b_, b_.convert(Op::Bitcast, ir::Type::I64, value));
      data.insert(data.end(), {low, high});
    } else {
      data.push_back(convert(b_, value, firstScalar(element), channelOf(element)));
    }
  }
  data.resize(texelTypes(element).size(), data[0]);
  data.insert(data.begin(), operand.values.begin(), operand.values.begin() + 3);
  const bool precise = operand.precise || std::ranges::any_of(element->fields, &Field::precise);
  emit(Op::TextureStore, operand.resource, std::move(data))->precise |= precise;
}

}  // namespace wavelane::hlsl
