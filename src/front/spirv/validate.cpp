// SPIRV-Tools' checks of control flow take time that grows with the square or the cube of a function's blocks, so it
// is shown each function as one block. Its other costs that outgrow the module are bounded before it runs.
#include "front/spirv/validate.h"

#include <fmt/core.h>
#include <spirv-tools/libspirv.h>

#include <utility>

namespace wavelane::spirv_reader {
namespace {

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
    if (inst.op != spv::OpAccessChain && (partsOfValues += sizes[inst.type].parts) > kMaxPartsOfValues) {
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

/// Joins the blocks of each function, in which a value's definition comes before its uses.
class Straightener {
 public:
  Straightener(const Binary& binary, std::span<const uint32_t> header)
      : words(header.begin(), header.end()), binary_(binary) {}

  void add(const Instruction& inst) {
    // These may name a label.
    if (inst.op == spv::OpName || inst.op == spv::OpMemberName) return;
    const bool steers = endsBlock(inst.op) || (inst.op >= spv::OpPhi && inst.op <= spv::OpSelectionMerge);
    const bool follows = inst.op == spv::OpLabel || inst.op == spv::OpFunctionEnd;
    const bool floats = inst.op == spv::OpLine || inst.op == spv::OpNoLine;
    if (follows && inBlock_) binary_.invalid("a block ends with no branch or return");
    if (!inBlock_ && (steers || (hasBlocks_ && !follows && !floats))) binary_.invalid(inst.name() + " is in no block");
    inBlock_ = inst.op == spv::OpLabel || (inBlock_ && !endsBlock(inst.op));

    if (inst.op == spv::OpPhi) append(spv::OpUndef, {inst.type, inst.result});
    if (steers || (inst.op == spv::OpLabel && std::exchange(hasBlocks_, true))) return;
    if (inst.op == spv::OpFunctionEnd && std::exchange(hasBlocks_, false)) append(spv::OpUnreachable, {});
    words.insert(words.end(), inst.words.begin(), inst.words.end());
  }

  std::vector<uint32_t> words;

 private:
  void append(spv::Op op, std::initializer_list<uint32_t> operands) {
    words.push_back(static_cast<uint32_t>(1 + operands.size()) << spv::WordCountShift | op);
    words.insert(words.end(), operands);
  }

  const Binary& binary_;
  bool hasBlocks_ = false;
  bool inBlock_ = false;
};

}  // namespace

void validate(const Binary& binary, std::span<const uint32_t> header, const std::vector<Instruction>& all) {
  for (const auto& [op, most, what] : kCountLimits) {
    if (std::ranges::count(all, op, &Instruction::op) > most)
      binary.fail({}, fmt::format("a module may have {} {}", most, what));
  }
  checkTypes(binary, all);
  Straightener straight(binary, header);
  for (const Instruction& inst : all) straight.add(inst);

  const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(spvContextCreate(SPV_ENV_UNIVERSAL_1_6),
                                                                      spvContextDestroy);
  const std::unique_ptr<spv_validator_options_t, void (*)(spv_validator_options)> options(spvValidatorOptionsCreate(),
                                                                                          spvValidatorOptionsDestroy);
  // Any explicit layout will do, Direct3D's among them.
  spvValidatorOptionsSetSkipBlockLayout(options.get(), true);
  spvValidatorOptionsSetFriendlyNames(options.get(), false);
  spv_const_binary_t module{straight.words.data(), straight.words.size()};
  spv_diagnostic diagnostic = nullptr;
  if (spvValidateWithOptions(context.get(), options.get(), &module, &diagnostic) == SPV_SUCCESS) return;
  std::string why = diagnostic != nullptr ? diagnostic->error : "";
  spvDiagnosticDestroy(diagnostic);
  why.erase(why.find_last_not_of('\n') + 1);
  binary.invalid(why);
}

}  // namespace wavelane::spirv_reader
