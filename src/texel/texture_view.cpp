#include "texel/texture_view.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "support/check.h"
#include "support/rounding.h"
#include "texel/srgb.h"

namespace wavelane::texel {
namespace {

using enum ir::Op;
using ir::Type;

constexpr size_t kAlpha = 3;
constexpr unsigned kHalfMagnitudeBits = 15;

uint32_t largest(unsigned bits) { return UINT32_MAX >> (32 - bits); }
unsigned shiftInWord(Channel channel) { return channel.shift % 32U; }

/// Whether the channel holds the highest bits that its word can have set.
bool isTopmost(const FormatInfo& format, Channel channel) {
  return shiftInWord(channel) + channel.bits == std::min(format.bytes * 8, 32U);
}

/// How far from bit 0 a UNORM channel's code is left. Only masking it saves a shift, as the scale absorbs the rest.
/// A byte stays in its half of the word, where the CPU can mask and multiply it in one instruction.
unsigned unormShift(const FormatInfo& format, Channel channel) {
  if (channel.bits == 8) return shiftInWord(channel) & 16;
  return isTopmost(format, channel) ? 0 : shiftInWord(channel);
}

Expr shifted(ir::Op op, const Expr& word, unsigned count) { return count == 0 ? word : word.apply(op, count); }

Expr unsignedField(const FormatInfo& format, Channel channel, const Expr& word) {
  const Expr low = shifted(LShr, word, shiftInWord(channel));
  return isTopmost(format, channel) ? low : low & largest(channel.bits);
}

Expr signedField(Channel channel, const Expr& word) {
  return shifted(AShr, shifted(Shl, word, 32 - shiftInWord(channel) - channel.bits), 32 - channel.bits);
}

/// `nearestCode`, shifted left. Scaling the float does the shift, and a mask is cheaper on a CPU.
Expr nearestCodeAt(const Expr& value, uint32_t steps, unsigned shift) {
  const double unit = 1U << shift;
  return (value.apply(Saturate) * (steps * unit) + unit / 2).to(FToS, Type::I32) & steps << shift;
}

/// The nearest of `steps` + 1 codes from 0 to 1.
Expr nearestCode(const Expr& value, uint32_t steps) {
  return (value.apply(Saturate) * steps + 0.5).to(FToS, Type::I32);
}

/// A code of n bits must be divided by 2^n - 1 and rounded once, and a division is slow. That number's reciprocal is
/// not near enough to a float for a product to do instead. But a small multiple of a code is exact, and the reciprocal
/// of this multiple of 2^n - 1 is near enough. The factors were found by search, and tests/texel tries every code.
uint32_t exactFactor(int bits) {
  switch (bits) {
    case 2: return 1;
    case 4:
    case 5:
    case 8: return 3;
    case 6: return 5;
    case 7: return 31;
    case 10: return 85;
    case 12: return 7;
    case 15: return 73;
    default: internalError("no exact division is known for a channel of this width");
  }
}

/// Nothing merges it with another product, or with the shader's next addition.
Expr preciseProduct(const Expr& x, double y) {
  return ir::precisely(x.builder(), [&] { return x * y; });
}

/// The least and the greatest value of a channel.
std::pair<double, double> rangeOf(Encoding encoding, unsigned bits) {
  switch (encoding) {
    case Encoding::Unorm:
    case Encoding::Srgb: return {0, 1};
    case Encoding::Snorm: return {-1, 1};
    case Encoding::UInt: return {0, largest(bits)};
    case Encoding::SInt: return {-1.0 - largest(bits - 1), largest(bits - 1)};
    case Encoding::SharedExponent: return {0, 511 * 128};
    case Encoding::Float: return {bits < 16 ? 0 : -INFINITY, INFINITY};
  }
  internalError("unknown encoding");
}

}  // namespace

ir::Values valuesOf(const std::vector<Expr>& exprs) {
  ir::Values values;
  for (const Expr& expr : exprs) values.push_back(expr.value());
  return values;
}

std::vector<Expr> exprsOf(ir::Builder& builder, const ir::Values& values) {
  std::vector<Expr> exprs;
  for (ir::Value* value : values) exprs.emplace_back(builder, value);
  return exprs;
}

std::vector<Expr> choose(const Expr& condition, const std::function<std::vector<Expr>()>& whenTrue,
                         const std::function<std::vector<Expr>()>& whenFalse, ir::Hint hint) {
  if (condition.value()->isConstant()) return condition.value()->is(0) ? whenFalse() : whenTrue();
  const auto arm = [](const auto& make) { return [&make](ir::Inst*) { return valuesOf(make()); }; };
  ir::Inst* branch = condition.builder().branch(condition.value(), arm(whenTrue), arm(whenFalse));
  branch->hint = hint;
  return exprsOf(condition.builder(), branch->results);
}

TextureView::TextureView(ir::Builder& builder, uint32_t resource, ir::Value* index, BoundView bound)
    : builder_(builder),
      resource_(resource),
      index_(index),
      format_(formatInfo(bound.format)),
      hasMips_(bound.hasMips),
      avoidsTables_(bound.avoidsTables),
      swizzle_(bound.swizzle) {
  require(!format_.compressed(), "a compressed texture must be decoded before it is bound");
  if (bound.ignoresAlpha) format_.channels[kAlpha] = {};
}

std::vector<Expr> TextureView::size() const {
  ir::Inst* query = builder_.emit(TextureSize, {index_, builder_.u32(0)}, std::vector(4, Type::I32));
  query->object = resource_;
  return exprsOf(builder_, query->results);
}

ir::Inst* TextureView::access(ir::Op op, const Position& position, const ir::Values& rest, size_t results) const {
  ir::Values operands = {index_, position[0].value(), position[1].value(), position[2].value()};
  operands.insert(operands.end(), rest.begin(), rest.end());
  ir::Inst* inst = builder_.emit(op, std::move(operands), std::vector(results, Type::I32));
  inst->object = resource_;
  inst->set(ir::Immediate::TexelBytes, format_.bytes);
  return inst;
}

Texel TextureView::fetch(const Position& position, const Expr& mip, ir::Hint hint) const {
  ir::Inst* load = access(TexelLoad, position, {mip.value()}, divideUp(format_.bytes, 4));
  load->hint = hint;
  const ir::Values& words = load->results;
  Texel codes;
  for (size_t channel = 0; channel < 4; ++channel) {
    const Channel field = format_.channels[channel];
    codes.push_back(field.bits == 0 ? codeOf(channel, 0) : unpack(channel, {builder_, words[field.shift / 32]}));
  }
  return codes;
}

Expr TextureView::unpack(size_t channel, const Expr& word) const {
  const Channel field = format_.channels[channel];
  switch (format_.encoding) {
    case Encoding::UInt: return unsignedField(format_, field, word);
    case Encoding::SInt: return signedField(field, word);
    case Encoding::Snorm: return signedField(field, word).to(SToF, Type::F32).apply(FMax, -codeOfOne(channel));
    case Encoding::Srgb:
      if (channel != kAlpha) return decodeSrgb(unsignedField(format_, field, word));
      [[fallthrough]];
    case Encoding::Unorm: {
      const unsigned shift = unormShift(format_, field);
      if (field.bits == 8) {
        const Expr byte = shifted(LShr, word, shiftInWord(field) - shift) & 0xFFU << shift;
        return (byte * exactFactor(8)).to(SToF, Type::F32);
      }
      const Expr code = shift != 0 ? word & largest(field.bits) << shift : unsignedField(format_, field, word);
      return code.to(SToF, Type::F32);
    }
    case Encoding::Float:
      if (field.bits == 32) return word.to(Bitcast, Type::F32);
      if (field.bits == 16) return shifted(LShr, word, shiftInWord(field)).apply(UnpackHalf);
      // The small floats are halves with no sign and a shorter fraction.
      return (unsignedField(format_, field, word) << (kHalfMagnitudeBits - field.bits)).apply(UnpackHalf);
    case Encoding::SharedExponent: {
      // The exponent has a bias of 15, and the nine bits are all fraction.
      const Expr power = (((word >> 27) + (127 - 15 - 9)) << 23).to(Bitcast, Type::F32);
      return unsignedField(format_, field, word).to(SToF, Type::F32) * power;
    }
  }
  internalError("unknown encoding");
}

Expr TextureView::decodeSrgb(const Expr& code) const {
  if (avoidsTables_) {
    const Expr stored = code.to(UToF, Type::F32) * (1.0 / 255);
    const Expr curve = ((stored * (1 / 1.055) + 0.055 / 1.055).apply(Log2) * 2.4).apply(Exp2);
    return curve.unless(stored <= 0.04045, stored * (1 / 12.92)).unless(code.equals(255), 1);
  }
  constexpr std::string_view kName = "sRGB table[]";
  const std::vector<ir::Variable>& variables = builder_.kernel().variables;
  const auto table =
      static_cast<uint32_t>(std::ranges::find(variables, kName, &ir::Variable::name) - variables.begin());
  if (table == variables.size()) {
    ir::Variable variable{
        .name = std::string(kName), .space = ir::Space::Constant, .scalar = ScalarType::Float32, .dimensions = {256}};
    for (const float light : srgbTable()) variable.contents.push_back(std::bit_cast<uint32_t>(light));
    builder_.addVariable(std::move(variable));
  }
  return {builder_, builder_.load(table, code.value())[0]};
}

bool TextureView::isNormalized(size_t channel) const {
  const Encoding encoding = format_.encoding;
  return format_.channels[channel].bits != 0 && (encoding == Encoding::Unorm || encoding == Encoding::Snorm ||
                                                 (encoding == Encoding::Srgb && channel == kAlpha));
}

bool TextureView::holdsMultiple(size_t channel) const {
  return isNormalized(channel) && format_.encoding != Encoding::Snorm && format_.channels[channel].bits == 8;
}

double TextureView::codeOfOne(size_t channel) const {
  const Channel field = format_.channels[channel];
  if (!isNormalized(channel)) return 1;
  if (format_.encoding == Encoding::Snorm) return largest(field.bits - 1);
  const uint32_t one = largest(field.bits) << unormShift(format_, field);
  return holdsMultiple(channel) ? one * exactFactor(8) : one;
}

Expr TextureView::scale(size_t channel, const Expr& code) const {
  if (codeOfOne(channel) == 1) return code;
  const double one = codeOfOne(channel);
  if (holdsMultiple(channel)) return preciseProduct(code, 1 / one);
  const int bits = std::popcount(static_cast<uint32_t>(one));
  if (bits == 16) {
    // No factor is small enough. The first product is exact, so it may be fused with the sum.
    const double power = 1.0 / std::bit_ceil(static_cast<uint32_t>(one));
    return code * power + preciseProduct(code, 1 / one - power);
  }
  const uint32_t factor = exactFactor(bits);
  return preciseProduct(preciseProduct(code, factor), 1 / (factor * one));
}

Texel TextureView::scale(Texel codes) const {
  for (size_t channel = 0; channel < codes.size(); ++channel) codes[channel] = scale(channel, codes[channel]);
  return codes;
}

Expr TextureView::constant(Component component) const {
  const uint32_t number = component == Component::One ? 1 : 0;
  return {builder_, format_.integer() ? builder_.u32(number) : builder_.real(Type::F32, number)};
}

Texel TextureView::swizzled(const Texel& values) const {
  Texel result;
  for (const Component component : swizzle_)
    result.push_back(component < Component::Zero ? values[static_cast<size_t>(component)] : constant(component));
  return result;
}

Expr TextureView::codeOf(size_t channel, float value) const {
  const Encoding encoding = format_.encoding;
  const unsigned bits = format_.channels[channel].bits;
  double inRange = channel == kAlpha ? 1 : 0;
  if (bits != 0) {
    const auto [least, greatest] = rangeOf(encoding, bits);
    inRange = std::clamp<double>(value, least, greatest);
  }
  const Expr code(builder_, builder_.real(Type::F32, inRange * codeOfOne(channel)));
  return format_.integer() ? code.to(encoding == Encoding::UInt ? FToU : FToS, Type::I32) : code;
}

Expr TextureView::nearestCodeTo(size_t channel, const Expr& value) const {
  if (!isNormalized(channel)) return value;
  return unpack(channel, shifted(Shl, pack(channel, value), shiftInWord(format_.channels[channel])));
}

Expr TextureView::pack(size_t channel, const Expr& value) const {
  const unsigned bits = format_.channels[channel].bits;
  if (bits == 32) return value.to(Bitcast, Type::I32);
  const Expr number = value.to(Bitcast, format_.integer() ? Type::I32 : Type::F32);
  switch (format_.encoding) {
    case Encoding::UInt: return number.apply(UMin, largest(bits));
    case Encoding::SInt: return number.apply(SMax, ~largest(bits - 1)).apply(SMin, largest(bits - 1)) & largest(bits);
    case Encoding::Unorm: return nearestCode(number, largest(bits));
    case Encoding::Snorm: {
      const Expr magnitude = nearestCode(number.apply(FAbs), largest(bits - 1));
      return magnitude.unless(number < 0, -magnitude) & largest(bits);
    }
    case Encoding::Float:
      if (bits == 16) return number.apply(PackHalf);
      return (number.unless(number < 0, 0).apply(PackHalf) >> (kHalfMagnitudeBits - bits)) & largest(bits);
    case Encoding::Srgb:
      if (channel == kAlpha) return nearestCode(number, largest(bits));
      break;
    case Encoding::SharedExponent: break;
  }
  internalError("a store to a format that cannot be written");
}

void TextureView::store(const Position& position, const Texel& texel) const {
  ir::Values words(divideUp(format_.bytes, 4));
  for (size_t channel = 0; channel < 4; ++channel) {
    const Channel field = format_.channels[channel];
    if (field.bits == 0) continue;
    const unsigned shift = shiftInWord(field);
    const bool fitsSigned = format_.encoding == Encoding::Unorm && shift != 0 && shift + field.bits < 31;
    const Expr bits = fitsSigned ? nearestCodeAt(texel[channel].to(Bitcast, Type::F32), largest(field.bits), shift)
                                 : shifted(Shl, pack(channel, texel[channel]), shift);
    ir::Value*& word = words[field.shift / 32];
    word = word == nullptr ? bits.value() : (bits | word).value();
  }
  access(TexelStore, position, words, 0);
}

}  // namespace wavelane::texel
