// Gives accesses that are out of range the IR's meaning, which Vulkan leaves undefined: a load gives zero, and a store
// does nothing. Each goes under an If that tests its indices. The test is left out where the ranges prove it, or where
// the driver's robust access gives the same result; the index is then clamped so that the address cannot wrap into
// range.
#include <algorithm>

#include "analysis/ranges.h"
#include "back/spirv/emit/declarations.h"
#include "back/spirv/lower/lowering.h"
#include "ir/buffer_range.h"
#include "ir/expr.h"

namespace wavelane::spirv {
namespace {

using analysis::Ranges;
using ir::Expr;
using ir::Op;
using ir::Role;
using ir::Type;
using ir::Value;
using ir::Values;

/// No buffer reaches this far, and a driver's 32-bit address does not wrap here.
constexpr uint32_t kBeyondAnyBuffer = 1U << 31;

/// Guards one instruction.
class Guard {
 public:
  Guard(ir::Builder& builder, ir::Inst inst, const Ranges& ranges, const Target& target)
      : b_(builder), inst_(std::move(inst)), ranges_(ranges), target_(target) {}

  Values variable() {
    return ifSo(below(Role::Element, b_.kernel().variables[inst_.object].count()), [&] { return same(); });
  }

  Values resource(Format format) {
    const uint32_t elements = elementsOf(info());
    if (has(inst_.op, ir::kSampler)) {
      const uint32_t samplers = elementsOf(b_.kernel().entry.resources[inst_.sampler]);
      const bool checkedWithTexture = inst_.samplerIndex() == inst_.arrayIndex() && elements <= samplers;
      if (!checkedWithTexture) clamp(Role::SamplerIndex, samplers - 1);
    }
    return ifSo(elements == ResourceInfo::kUnbounded ? b_.boolean(true) : below(Role::ArrayIndex, elements), [&] {
      switch (inst_.op) {
        case Op::BufferLoad:
        case Op::BufferStore:
        case Op::BufferAtomic: return buffer();
        case Op::TextureLoad:
        case Op::TextureStore:
        case Op::TextureAtomic:
        case Op::TexelLoad:
        case Op::TexelStore: return texel(format);
        case Op::TextureSize: return sizeOfMip(inst_.mip());
        default: return same();
      }
    });
  }

 private:
  const ResourceInfo& info() const { return b_.kernel().resource(inst_); }
  static uint32_t elementsOf(const ResourceInfo& resource) { return std::max(resource.arraySize, 1U); }
  Expr operand(Role role) const { return {b_, inst_.operand(role)}; }
  uint64_t most(Role role) const { return ranges_.ofOperand(inst_, role).highestUnsigned(); }
  Values same() { return repeat(b_, inst_).results; }

  Value* below(Role role, uint32_t limit) {
    return most(role) < limit ? b_.boolean(true) : (operand(role) < limit).value();
  }

  void clamp(Role role, uint32_t highest) {
    if (most(role) > highest) inst_.setOperand(role, operand(role).apply(Op::UMin, highest).value());
  }

  Values ifSo(Value* condition, const std::function<Values()>& body) {
    return onlyIf(b_, condition, body, [&] { return zerosFor(b_, inst_); });
  }

  Values query(Op op, const Values& operands, size_t results) {
    ir::Inst* size = b_.emit(op, operands, std::vector(results, Type::I32));
    size->object = inst_.object;
    return size->results;
  }

  Expr bufferSize() { return {b_, query(Op::BufferSize, {inst_.arrayIndex()}, 1)[0]}; }

  Type scalarType() const { return inst_.payload().front()->type; }

  uint32_t scalarCount() const { return inst_.op == Op::BufferStore ? inst_.data().size() : inst_.results.size(); }

  /// An atomic out of range gives an undefined value even where the driver is robust.
  bool driverChecks(bool robust) const { return robust && !has(inst_.op, ir::kAtomic); }

  Values buffer() {
    // A shader cannot ask which addresses are good.
    if (info().kind == ResourceKind::DeviceMemory)
      return ifSo(below(ir::Role::Offset, ir::kPastAnyBuffer), [&] { return same(); });
    const uint32_t size = byteSize(scalarType());
    if (info().kind == ResourceKind::StructuredBuffer) {
      const uint32_t stride = info().element.size;
      if (stride == 0) return zerosFor(b_, inst_);
      if (!driverChecks(target_.robustBuffers) || stride % 4 != 0) {
        return ifSo((operand(Role::Element) < bufferSize()).value(),
                    [&] { return within(operand(Role::Offset).like(stride)); });
      }
      clamp(Role::Element, kBeyondAnyBuffer / stride + 1);
      return within(operand(Role::Offset).like(stride));
    }
    return ifSo(below(Role::Element, 1), [&] {
      if (info().kind == ResourceKind::ConstantBuffer) return within(operand(Role::Offset).like(constantBytes(info())));
      // A driver may treat a whole vector as out of range when a part is.
      if (!driverChecks(target_.robustBuffers) || size * scalarCount() != 4) return within(bufferSize());
      clamp(Role::Offset, kBeyondAnyBuffer);
      return same();
    });
  }

  /// Accesses those of the scalars that end within `bytes`.
  Values within(const Expr& bytes) {
    const uint32_t size = byteSize(scalarType());
    const uint32_t count = scalarCount();
    if (bytes.value()->isConstant() && most(Role::Offset) + uint64_t{size} * count <= bytes.value()->bits)
      return same();

    const uint32_t unit = std::min(size, 4U);
    const Expr offset =
        analysis::knownAlignment(inst_.offset()) >= unit ? operand(Role::Offset) : operand(Role::Offset) & (0 - unit);
    const Expr room = bytes - offset.apply(Op::UMin, bytes);
    const auto oneByOne = [&] {
      if (count == 1) return zerosFor(b_, inst_);
      Values loaded;
      for (uint32_t i = 0; i < count; ++i) {
        const Values one = onlyIf(
            b_, i + 1 < count ? (room >= size * (i + 1)).value() : b_.boolean(false),
            [&] { return scalar(i, (offset + size * i).value()); },
            [&] { return inst_.results.empty() ? Values{} : Values{b_.constant(scalarType(), 0)}; });
        loaded.insert(loaded.end(), one.begin(), one.end());
      }
      return loaded;
    };
    return onlyIf(b_, (room >= size * count).value(), [&] { return same(); }, oneByOne);
  }

  Values scalar(uint32_t index, Value* offset) {
    ir::Inst& one = repeat(b_, inst_);
    one.operands = {inst_.arrayIndex(), inst_.element(), offset};
    if (inst_.op == Op::BufferStore) {
      one.operands.push_back(inst_.data()[index]);
    } else {
      one.results.resize(1);
    }
    return one.results;
  }

  /// From the first mip's, since lavapipe answers for one thread's mip in all of them.
  Values sizeOfMip(Value* level) {
    Values size = query(Op::TextureSize, {inst_.arrayIndex(), b_.u32(0)}, 4);
    if (level->is(0)) return size;
    const Expr mip(b_, level);
    for (size_t axis = 0; axis < 3; ++axis) {
      const Expr side(b_, size[axis]);
      const bool shrinks = axis < 2 || info().kind == ResourceKind::Texture3D;
      size[axis] = (shrinks ? (side >> mip).apply(Op::UMax, 1) : side).unless(mip >= size[3], 0).value();
    }
    return size;
  }

  Values texel(Format format) {
    const bool loads = inst_.op == Op::TextureLoad || inst_.op == Op::TexelLoad;
    Value* mip = loads ? inst_.mip() : b_.u32(0);
    const bool typedBuffer = info().kind == ResourceKind::TypedBuffer;
    // Lavapipe ignores the layer in a sampled array of one.
    const bool layered = !info().writable &&
                         (info().kind == ResourceKind::Texture1DArray || info().kind == ResourceKind::Texture2DArray);
    if (driverChecks(typedBuffer ? target_.robustBuffers : target_.robustImages) && mip->is(0) && !layered) {
      if (typedBuffer) clamp(Role::X, kBeyondAnyBuffer / formatInfo(format).bytes);
      return same();
    }

    const Values size = sizeOfMip(mip);
    Expr inside = operand(Role::X) < size[0];
    if (!inst_.y()->is(0)) inside = inside & (operand(Role::Y) < size[1]);
    if (!inst_.z()->is(0)) inside = inside & (operand(Role::Z) < size[2]);
    const auto outside = [&] {
      Values zeros = zerosFor(b_, inst_);
      const bool lacksAlpha = format != Format::Unknown && formatInfo(format).channels[3].bits == 0;
      if (inst_.op == Op::TextureLoad && zeros.size() == 4 && lacksAlpha) zeros[3] = Expr(b_, zeros[3]).like(1).value();
      return zeros;
    };
    return onlyIf(b_, inside.value(), [&] { return same(); }, outside);
  }

  ir::Builder& b_;
  ir::Inst inst_;
  const Ranges& ranges_;
  const Target& target_;
};

}  // namespace

void guardAccesses(ir::Kernel& kernel, const Target& target, const std::vector<Format>& formats) {
  const Ranges ranges(kernel);
  const auto isAccess = [](const ir::Inst& inst) {
    return inst.op != Op::Declare && has(inst.op, ir::kVariable | ir::kResource);
  };
  passes::expandEach(kernel, isAccess, [&](ir::Builder& b, const ir::Inst& inst) {
    Guard guard(b, inst, ranges, target);
    return has(inst.op, ir::kVariable) ? guard.variable() : guard.resource(formats[inst.object]);
  });
}

}  // namespace wavelane::spirv
