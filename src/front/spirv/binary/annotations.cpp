#include "front/spirv/binary/annotations.h"

#include "front/spirv/binary/grammar.h"

namespace wavelane::spirv_reader {
namespace {

/// The translator reads each of these.
constexpr spv::Decoration kHonoured[] = {
    // Layout. A matrix that is not RowMajor is ColMajor.
    spv::DecorationBlock, spv::DecorationBufferBlock, spv::DecorationOffset, spv::DecorationArrayStride,
    spv::DecorationMatrixStride, spv::DecorationRowMajor, spv::DecorationColMajor,
    // The interface
    spv::DecorationBinding, spv::DecorationDescriptorSet, spv::DecorationCounterBuffer, spv::DecorationBuiltIn,
    spv::DecorationSpecId, spv::DecorationNonWritable, spv::DecorationNonUniform,
    // Memory
    spv::DecorationCoherent, spv::DecorationVolatile,
    // Floats
    spv::DecorationNoContraction, spv::DecorationFPRoundingMode, spv::DecorationFPFastMathMode};

/// None of these can change the result of a correct shader.
constexpr spv::Decoration kHarmless[] = {
    // Permissions and promises, which no device takes up
    spv::DecorationRelaxedPrecision, spv::DecorationRestrict, spv::DecorationRestrictPointer,
    spv::DecorationNonReadable, spv::DecorationUniform, spv::DecorationUniformId, spv::DecorationNoSignedWrap,
    spv::DecorationNoUnsignedWrap, spv::DecorationAlignment, spv::DecorationAlignmentId, spv::DecorationMaxByteOffset,
    spv::DecorationMaxByteOffsetId,
    // What holds anyway: any two writable resources may be the same memory, and offsets are explicit
    spv::DecorationAliased, spv::DecorationAliasedPointer, spv::DecorationGLSLShared, spv::DecorationGLSLPacked,
    // The inputs and outputs of other stages, whose types a compute shader may share
    spv::DecorationLocation, spv::DecorationComponent, spv::DecorationFlat, spv::DecorationNoPerspective,
    spv::DecorationCentroid, spv::DecorationSample, spv::DecorationPatch, spv::DecorationInvariant,
    // Notes for tools. To use a function or a variable that another module defines is an error of its own
    spv::DecorationUserSemantic, spv::DecorationUserTypeGOOGLE, spv::DecorationLinkageAttributes};

bool decoratesMember(const Instruction& inst) {
  return inst.op == spv::OpMemberDecorate || inst.op == spv::OpMemberDecorateString;
}

/// Where the decoration stands among the operands. Its own operands follow.
size_t positionOfDecoration(const Instruction& inst) { return decoratesMember(inst) ? 2 : 1; }

}  // namespace

std::optional<uint32_t> decorationOf(const Instruction& inst) {
  const bool decoratesWhole =
      inst.op == spv::OpDecorate || inst.op == spv::OpDecorateId || inst.op == spv::OpDecorateString;
  if (!decoratesWhole && !decoratesMember(inst)) return std::nullopt;
  return inst[positionOfDecoration(inst)];
}

bool isSupportedDecoration(uint32_t decoration) {
  return std::ranges::count(kHonoured, decoration) != 0 || std::ranges::count(kHarmless, decoration) != 0;
}

bool Annotations::add(const Instruction& inst) {
  const auto join = [&](Target target) {
    groups_[target].push_back(inst[0]);
    if (unsupported_.contains(inst[0])) unsupported_.try_emplace(target.first, unsupported_.at(inst[0]));
  };
  switch (inst.op) {
    case spv::OpName: names_[{inst[0], kWhole}] = inst.string(1); break;
    case spv::OpMemberName: names_[{inst[0], inst[1]}] = inst.string(2); break;
    case spv::OpDecorationGroup: break;
    case spv::OpGroupDecorate:
      for (const Id target : inst.from(1)) join({target, kWhole});
      break;
    case spv::OpGroupMemberDecorate:
      for (size_t i = 1; i < inst.size(); i += 2) join({inst[i], inst[i + 1]});
      break;
    default:
      if (!decorationOf(inst)) return false;
      decorate({inst[0], decoratesMember(inst) ? inst[1] : kWhole}, inst);
  }
  return true;
}

void Annotations::decorate(Target target, const Instruction& inst) {
  const size_t position = positionOfDecoration(inst);
  decorations_[{target, inst[position]}] = inst[position + 1];
  if (!isSupportedDecoration(inst[position])) unsupported_.try_emplace(target.first, inst);
}

std::string Annotations::name(Id id, uint32_t member) const {
  const auto found = names_.find({id, member});
  return found != names_.end() ? found->second : "";
}

std::optional<uint32_t> Annotations::find(Id id, spv::Decoration which, uint32_t member) const {
  if (const auto own = decorations_.find({{id, member}, which}); own != decorations_.end()) return own->second;
  const auto groups = groups_.find({id, member});
  if (groups == groups_.end()) return std::nullopt;
  for (const Id group : groups->second) {
    const auto shared = decorations_.find({{group, kWhole}, which});
    if (shared != decorations_.end()) return shared->second;
  }
  return std::nullopt;
}

std::optional<std::string> Annotations::unsupported(Id id) const {
  const auto found = unsupported_.find(id);
  if (found == unsupported_.end()) return std::nullopt;
  return operandName(found->second, positionOfDecoration(found->second));
}

}  // namespace wavelane::spirv_reader
