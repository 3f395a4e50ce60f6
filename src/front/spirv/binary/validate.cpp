// SPIRV-Tools checks the module, so that the translator can trust the types and the number of most operands. It is not
// shown the module as it is, for two reasons.
//
// Its checks of control flow take time that grows with the square or the cube of a function's blocks, so it sees each
// function as one block. Its other costs that outgrow the module are bounded before it runs.
//
// It may be years older than the compiler, and calls whatever it does not know invalid. So it sees no capability that
// it does not know, no execution mode but the group's shape, and no decoration that the translator would refuse anyway,
// and it sees a stand-in for each newer instruction. The translator checks all that is hidden.
#include "front/spirv/binary/validate.h"

#include <fmt/format.h>
#include <spirv-tools/libspirv.h>

#include <memory>
#include <optional>
#include <unordered_set>
#include <utility>

#include "front/spirv/binary/grammar.h"

namespace wavelane::spirv_reader {
namespace {

constexpr size_t kMaxCapabilities = 1024;
constexpr uint32_t kMaxTypeParts = 16384;
constexpr uint32_t kMaxTypeDepth = 64;
/// The validator walks the whole type of each value.
constexpr uint64_t kMaxPartsOfValues = 4'000'000;

struct CountLimit {
  spv::Op op;
  ptrdiff_t most;
  const char* what;
};

/// It also walks the calls from each function, and compares each entry point with every other.
constexpr CountLimit kCountLimits[] = {{spv::OpEntryPoint, 1024, "entry points"},
                                       {spv::OpFunction, 2048, "functions"},
                                       {spv::OpFunctionCall, 32768, "calls"}};

/// The validator needs these to judge other instructions.
constexpr spv::ExecutionMode kShownModes[] = {spv::ExecutionModeLocalSize, spv::ExecutionModeLocalSizeId,
                                              spv::ExecutionModeDerivativeGroupQuadsNV,
                                              spv::ExecutionModeDerivativeGroupLinearNV};

/// The operands of a type that are types.
std::span<const uint32_t> partsOf(const Instruction& inst) {
  if (inst.op == spv::OpTypeStruct) return inst.operands;
  const std::span<const uint32_t> rest = inst.from(inst.op == spv::OpTypePointer ? 1 : 0);
  const bool hasPart = inst.op >= spv::OpTypeVector && inst.op <= spv::OpTypePointer;
  return rest.first(hasPart && !rest.empty() ? 1 : 0);
}

void checkTypes(const Binary& binary, const std::vector<Instruction>& all) {
  struct Size {
    uint32_t parts = 1;
    uint32_t depth = 1;
  };
  std::unordered_map<Id, Size> sizes;
  uint64_t partsOfValues = 0;
  for (const Instruction& inst : all) {
    if (inst.op != spv::OpAccessChain) partsOfValues += sizes[inst.type].parts;
    if (partsOfValues > kMaxPartsOfValues) {
      binary.fail(inst.location,
                  fmt::format("the types of a module's values may have {} parts in all", kMaxPartsOfValues));
    }
    if (inst.op < spv::OpTypeVoid || inst.op > spv::OpTypePointer) continue;
    Size size;
    for (const Id part : partsOf(inst))
      size = {size.parts + sizes[part].parts, std::max(size.depth, sizes[part].depth + 1)};
    if (size.parts > kMaxTypeParts || size.depth > kMaxTypeDepth) {
      binary.fail(inst.location, fmt::format("a type may have {} parts, nested {} deep", kMaxTypeParts, kMaxTypeDepth));
    }
    sizes[inst.result] = size;
  }
}

/// The words that the validator is shown.
class Presentation {
 public:
  Presentation(const Binary& binary, std::span<const uint32_t> header)
      : words(header.begin(), header.end()), binary_(binary) {}

  void add(const Instruction& inst) {
    // These may name a label.
    if (inst.op == spv::OpName || inst.op == spv::OpMemberName) return;
    checkBlocks(inst);
    if (straighten(inst) || disguiseMatrices(inst) || disguise(inst)) return;
    words.insert(words.end(), inst.words.begin(), inst.words.end());
  }

  /// Older validators demand that whatever holds an address say whether it aliases, which optimisers leave out. So
  /// every variable and parameter says that it does, in place of what the module says.
  void declareAliasing(const std::vector<Instruction>& all) {
    for (const Instruction& inst : all) {
      if (inst.op == spv::OpTypePointer) pointerTypes_.insert(inst.result);
      if (inst.op != spv::OpVariable && inst.op != spv::OpFunctionParameter) continue;
      if (!pointerTypes_.contains(inst.type)) continue;
      append(spv::OpDecorate, {inst.result, spv::DecorationAliasedPointer});
      if (inst.op == spv::OpFunctionParameter) append(spv::OpDecorate, {inst.result, spv::DecorationAliased});
    }
  }

  std::vector<uint32_t> words;

  /// Throws. What the validator takes for a fault may be no more than the use of a capability that nothing here knows.
  [[noreturn]] void refuse(const std::string& why) const {
    if (unsupported_.empty()) binary_.invalid(why);
    const std::string refusal = fmt::format("the capability {} is not supported", fmt::join(unsupported_, " or "));
    // Its parser says this of an opcode or an operand that it has not heard of.
    const bool metUnknown = why.starts_with("Invalid ") || why.starts_with("End of input");
    binary_.fail({}, metUnknown ? refusal : refusal + ", and the module may need it: " + why);
  }

 private:
  static bool steers(spv::Op op) { return endsBlock(op) || (op >= spv::OpPhi && op <= spv::OpSelectionMerge); }

  void checkBlocks(const Instruction& inst) {
    const bool followsBlock = inst.op == spv::OpLabel || inst.op == spv::OpFunctionEnd;
    const bool goesAnywhere = inst.op == spv::OpLine || inst.op == spv::OpNoLine;
    const bool needsBlock = steers(inst.op) || (functionHasBlocks_ && !followsBlock && !goesAnywhere);
    if (followsBlock && inBlock_) refuse("a block ends with no branch or return");
    if (needsBlock && !inBlock_) refuse(inst.name() + " is in no block");
    inBlock_ = inst.op == spv::OpLabel || (inBlock_ && !endsBlock(inst.op));
  }

  /// Joins the blocks of a function, in whose order a value's definition comes before its uses. Says whether the
  /// instruction is to be left out.
  bool straighten(const Instruction& inst) {
    if (inst.op == spv::OpTypePointer) pointerTypes_.insert(inst.result);
    if (inst.op == spv::OpPhi) replacePhi(inst);
    if (inst.op == spv::OpFunctionEnd) {
      if (functionHasBlocks_) append(spv::OpUnreachable, {});
      functionHasBlocks_ = false;
    }
    const bool laterLabel = inst.op == spv::OpLabel && functionHasBlocks_;
    functionHasBlocks_ |= inst.op == spv::OpLabel;
    return laterLabel || steers(inst.op);
  }

  /// The validator lets nothing be loaded through an undefined pointer, but does through a copy of one.
  void replacePhi(const Instruction& phi) {
    if (!pointerTypes_.contains(phi.type)) return append(spv::OpUndef, {phi.type, phi.result});
    constexpr size_t kBound = 3;  // The header's word that is above every id.
    const Id undefined = words[kBound]++;
    append(spv::OpUndef, {phi.type, undefined});
    append(spv::OpCopyObject, {phi.type, phi.result, undefined});
  }

  /// Keeps the validator from what may be newer than it is. Says whether the instruction is to be left out.
  bool disguise(const Instruction& inst) {
    if (const newer::Opcode* opcode = newer::find(inst.op)) {
      append(opcode->standIn, {inst.type, inst.result});
      return true;
    }
    if (const std::optional<uint32_t> decoration = decorationOf(inst)) {
      if (*decoration == spv::DecorationRestrict || *decoration == spv::DecorationRestrictPointer) return true;
      // The rules for these two have loosened.
      return !isSupportedDecoration(*decoration) || *decoration == spv::DecorationFPFastMathMode ||
             *decoration == spv::DecorationFPRoundingMode;
    }
    switch (inst.op) {
      case spv::OpCapability: return hidesCapability(inst[0]);
      case spv::OpExecutionMode:
      case spv::OpExecutionModeId: return std::ranges::count(kShownModes, inst[1]) == 0;
      case spv::OpSpecConstant: appendAsOne(inst); return true;
      case spv::OpExtension: appendExtension(newer::formerNameOf(inst.string(0))); return false;
      default: return false;
    }
  }

  /// NVIDIA's older cooperative matrices stand in for those of Khronos. They have no Use, so two types may come out the
  /// same, and they allow fewer operations.
  bool disguiseMatrices(const Instruction& inst) {
    constexpr spv::Op kNewOperations[] = {spv::OpFMul, spv::OpIMul, spv::OpBitcast, spv::OpSelect};
    if (inst.op == spv::OpCapability && inst[0] == newer::CapabilityCooperativeMatrixKHR) {
      append(inst.op, {spv::CapabilityCooperativeMatrixNV});
    } else if (inst.op == spv::OpExtension && inst.string(0) == "SPV_KHR_cooperative_matrix") {
      appendExtension("SPV_NV_cooperative_matrix");
      appendExtension("SPV_VALIDATOR_ignore_type_decl_unique");
    } else if (inst.op == newer::OpTypeCooperativeMatrixKHR) {
      matrixTypes_.insert(inst.result);
      append(spv::OpTypeCooperativeMatrixNV, {inst.result, inst[0], inst[1], inst[2], inst[3]});
    } else if (inst.op == spv::OpSpecConstantOp && inst[0] == newer::OpCooperativeMatrixLengthKHR) {
      append(spv::OpSpecConstant, {inst.type, inst.result, 1});
    } else if (matrixTypes_.contains(inst.type) && std::ranges::count(kNewOperations, inst.op) != 0) {
      append(spv::OpUndef, {inst.type, inst.result});
    } else {
      return inst.op == newer::OpCooperativeMatrixStoreKHR;
    }
    return true;
  }

  bool hidesCapability(uint32_t capability) {
    // It comes with the mode SubgroupSize, and would have the module judged by OpenCL's rules.
    if (capability == spv::CapabilitySubgroupDispatch) return true;
    const auto [known, isNew] = knownCapabilities_.try_emplace(capability);
    if (knownCapabilities_.size() > kMaxCapabilities)
      binary_.fail({}, fmt::format("a module may have {} capabilities", kMaxCapabilities));
    if (isNew) {
      known->second = validatorKnowsCapability(capability);
      if (!known->second && !newer::isSupported(capability)) unsupported_.push_back(capabilityName(capability));
    }
    return !known->second;
  }

  /// Older validators refuse an array whose length is a constant with a default below 1, though it can be specialised.
  void appendAsOne(const Instruction& constant) {
    std::vector<uint32_t> operands = {constant.type, constant.result, 1};
    operands.resize(2 + constant.size());
    append(spv::OpSpecConstant, operands);
  }

  void appendExtension(std::string_view name) {
    if (name.empty()) return;
    std::vector<uint32_t> text(name.size() / 4 + 1);
    name.copy(reinterpret_cast<char*>(text.data()), name.size());
    append(spv::OpExtension, text);
  }

  void append(spv::Op op, const std::vector<uint32_t>& operands) {
    words.push_back(static_cast<uint32_t>(1 + operands.size()) << spv::WordCountShift | op);
    words.insert(words.end(), operands.begin(), operands.end());
  }

  const Binary& binary_;
  std::unordered_map<uint32_t, bool> knownCapabilities_;
  std::vector<std::string> unsupported_;  ///< The hidden capabilities that the translator does not know either.
  std::unordered_set<Id> pointerTypes_;
  std::unordered_set<Id> matrixTypes_;
  bool functionHasBlocks_ = false;
  bool inBlock_ = false;
};

/// What the validator finds wrong.
std::optional<std::string> complaintAbout(const std::vector<uint32_t>& words, bool fromHlsl) {
  const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(spvContextCreate(SPV_ENV_UNIVERSAL_1_6),
                                                                      spvContextDestroy);
  const std::unique_ptr<spv_validator_options_t, void (*)(spv_validator_options)> options(spvValidatorOptionsCreate(),
                                                                                          spvValidatorOptionsDestroy);
  // Any explicit layout will do, Direct3D's among them.
  spvValidatorOptionsSetSkipBlockLayout(options.get(), true);
  // Until it has been legalised, HLSL keeps pointers to resources in variables, and passes them to functions.
  spvValidatorOptionsSetBeforeHlslLegalization(options.get(), fromHlsl);
  spvValidatorOptionsSetFriendlyNames(options.get(), false);
  spv_const_binary_t module{words.data(), words.size()};
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result = spvValidateWithOptions(context.get(), options.get(), &module, &diagnostic);
  std::string why = diagnostic != nullptr ? diagnostic->error : "";
  spvDiagnosticDestroy(diagnostic);
  if (result == SPV_SUCCESS) return std::nullopt;
  why.erase(why.find_last_not_of('\n') + 1);
  return why;
}

}  // namespace

void validate(const Binary& binary, std::span<const uint32_t> header, const std::vector<Instruction>& all) {
  for (const auto& [op, most, what] : kCountLimits) {
    if (std::ranges::count(all, op, &Instruction::op) > most)
      binary.fail({}, fmt::format("a module may have {} {}", most, what));
  }
  checkTypes(binary, all);
  Presentation shown(binary, header);
  bool awaitsAliasing = std::ranges::any_of(all, [](const Instruction& inst) {
    return inst.op == spv::OpCapability && inst[0] == spv::CapabilityPhysicalStorageBufferAddresses;
  });
  for (const Instruction& inst : all) {
    const bool isType = inst.op >= spv::OpTypeVoid && inst.op <= spv::OpTypeForwardPointer;
    if (isType && std::exchange(awaitsAliasing, false)) shown.declareAliasing(all);
    shown.add(inst);
  }
  if (const std::optional<std::string> complaint = complaintAbout(shown.words, binary.fromHlsl))
    shown.refuse(*complaint);
}

}  // namespace wavelane::spirv_reader
