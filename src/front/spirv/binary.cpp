#define SPV_ENABLE_UTILITY_CODE
#include "front/spirv/binary.h"

#include <fmt/core.h>
#include <spirv-tools/libspirv.h>

#include <cstring>

#include "front/spirv/reader.h"
#include "front/spirv/validate.h"
#include "support/diagnostics.h"

namespace wavelane::spirv_reader {
namespace {

constexpr size_t kHeaderWords = 5;
/// What SPIRV-Tools validates in about a second.
constexpr size_t kMaxBytes = size_t{16} << 20;
constexpr size_t kMaxInstructions = 500'000;

}  // namespace

bool isModule(std::string_view bytes) {
  return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

bool endsBlock(spv::Op op) {
  return (op >= spv::OpBranch && op <= spv::OpUnreachable) || op == spv::OpTerminateInvocation ||
         op == spv::OpIgnoreIntersectionKHR || op == spv::OpTerminateRayKHR || op == spv::OpEmitMeshTasksEXT;
}

std::string Instruction::string(size_t first) const {
  const auto* start = reinterpret_cast<const char*>(from(first).data());
  return {start, std::find(start, start + from(first).size_bytes(), '\0')};
}

std::string Instruction::name() const { return std::string("Op") + spvOpcodeString(op); }

Binary::Binary(std::string fileName, std::string_view bytes) : file(std::move(fileName)) {
  if (!isModule(bytes)) fail({}, "this is not a SPIR-V binary: it does not start with the magic number");
  if (bytes.size() % 4 != 0 || bytes.size() / 4 < kHeaderWords) fail({}, "the module is cut short");
  if (bytes.size() > kMaxBytes) fail({}, fmt::format("a module may have {} MiB", kMaxBytes >> 20));
  words_.resize(bytes.size() / 4);
  std::memcpy(words_.data(), bytes.data(), bytes.size());
  if (words_[0] != spv::MagicNumber) {
    for (uint32_t& word : words_) word = __builtin_bswap32(word);
  }
  constexpr uint32_t kGlslang = 8;
  constexpr uint32_t kShaderc = 13;
  const uint32_t generator = words_[2] >> 16;
  barriersLackSemantics = (generator == kGlslang || generator == kShaderc) && (words_[2] & 0xffff) < 3;
  std::vector<Instruction> all = split();
  locate(all, *sources);
  dropNonSemantic(all);
  validate(*this, std::span(words_).first(kHeaderWords), all);
  std::erase_if(all, [&](const Instruction& inst) { return annotate(inst); });
  structure(all);
}

void Binary::fail(Location location, const std::string& message) const {
  throw CompileError({describe(*sources, Severity::Error, location, location ? message : file + ": " + message)});
}

/// Compilers are often newer than the validator, which would refuse these for no reason that matters here.
void Binary::dropNonSemantic(std::vector<Instruction>& all) {
  constexpr uint32_t kExtInstWithForwardRefs = 4433;
  constexpr uint32_t kMaximallyReconverges = 6023;  // Every device always does.
  std::erase_if(all, [&](const Instruction& inst) {
    if (inst.op == spv::OpExtInstImport) instructionSets[inst.result] = inst.string(0);
    if (inst.op == spv::OpSource) fromHlsl |= inst[0] == spv::SourceLanguageHLSL;
    if (inst.op == spv::OpExtInst) {
      return instructionSets[inst[0]].starts_with("NonSemantic.") || instructionSets[inst[0]] == "OpenCL.DebugInfo.100";
    }
    return inst.op == spv::OpSource || inst.op == spv::OpSourceContinued || inst.op == kExtInstWithForwardRefs ||
           (inst.op == spv::OpExecutionMode && inst[1] == kMaximallyReconverges);
  });
}

std::vector<Instruction> Binary::split() {
  std::vector<Instruction> all;
  for (std::span<const uint32_t> rest = std::span(words_).subspan(kHeaderWords); !rest.empty();) {
    if (all.size() == kMaxInstructions) fail({}, fmt::format("a module may have {} instructions", kMaxInstructions));
    const uint32_t length = rest[0] >> spv::WordCountShift;
    Instruction& inst = all.emplace_back(Instruction{static_cast<spv::Op>(rest[0] & spv::OpCodeMask)});
    bool hasResult = false;
    bool hasType = false;
    spv::HasResultAndType(inst.op, &hasResult, &hasType);
    if (length > rest.size()) fail({}, "the module is cut short");
    if (length < 1U + hasType + hasResult) invalid("an instruction is too short");
    inst.words = rest.first(length);
    size_t next = 1;
    if (hasType) inst.type = rest[next++];
    if (hasResult) inst.result = rest[next++];
    inst.operands = rest.subspan(next, length - next);
    rest = rest.subspan(length);
  }
  return all;
}

/// Whether the instruction only describes the module.
bool Binary::annotate(const Instruction& inst) {
  switch (inst.op) {
    case spv::OpName: names_[{inst[0], kWhole}] = inst.string(1); break;
    case spv::OpMemberName: names_[{inst[0], inst[1]}] = inst.string(2); break;
    case spv::OpDecorate:
    case spv::OpDecorateId: decorations_[{inst[0], kWhole, inst[1]}] = inst[2]; break;
    case spv::OpMemberDecorate: decorations_[{inst[0], inst[1], inst[2]}] = inst[3]; break;
    case spv::OpExecutionMode:
    case spv::OpExecutionModeId: modes.push_back(inst); break;
    case spv::OpEntryPoint:
      if (inst[0] == spv::ExecutionModelGLCompute) entryPoints.push_back({inst.string(2), inst[1]});
      break;
    case spv::OpMemoryModel:
      if (inst[0] != spv::AddressingModelLogical) fail({}, "OpMemoryModel with physical addresses is not supported");
      vulkanMemoryModel = inst[1] == spv::MemoryModelVulkan;
      break;
    case spv::OpNop:
    case spv::OpCapability:
    case spv::OpExtension:
    case spv::OpString:
    case spv::OpExtInstImport:
    case spv::OpSourceExtension:
    case spv::OpModuleProcessed:
    case spv::OpDecorateString:
    case spv::OpMemberDecorateString:
    case spv::OpLine:
    case spv::OpNoLine:
    case spv::OpFunctionEnd: break;
    default: return false;
  }
  return true;
}

void Binary::structure(const std::vector<Instruction>& all) {
  Function* function = nullptr;
  Block* block = nullptr;
  for (const Instruction& inst : all) {
    if (inst.op == spv::OpFunction) {
      function = &functions[inst.result];
    } else if (function == nullptr) {
      declarations.push_back(inst);
    } else if (inst.op == spv::OpFunctionParameter) {
      function->parameters.push_back(inst.result);
    } else if (inst.op == spv::OpLabel) {
      const auto [entry, isNew] = function->blocks.try_emplace(inst.result, Block{inst.result});
      if (!isNew || inst.result == 0) invalid("a label has no id of its own");
      block = &entry->second;
      if (function->entry == 0) function->entry = inst.result;
    } else if (inst.op == spv::OpPhi) {
      block->phis.push_back(inst);
      for (size_t i = 0; i < inst.size(); i += 2) block->incoming[inst[i + 1]].push_back(inst[i]);
    } else if (inst.op == spv::OpLoopMerge || inst.op == spv::OpSelectionMerge) {
      block->merge = inst;
    } else if (endsBlock(inst.op)) {
      block->terminator = inst;
    } else {
      block->body.push_back(inst);
    }
  }
}

std::string Binary::nameOf(Id id, uint32_t member) const {
  const auto found = names_.find({id, member});
  return found != names_.end() ? found->second : "";
}

std::optional<uint32_t> Binary::decoration(Id id, spv::Decoration which, uint32_t member) const {
  const auto found = decorations_.find({id, member, which});
  return found != decorations_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace wavelane::spirv_reader
