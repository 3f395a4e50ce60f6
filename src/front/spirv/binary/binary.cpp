#include "front/spirv/binary/binary.h"

#include <fmt/core.h>

#include <cstring>
#include <unordered_set>

#include "front/spirv/binary/grammar.h"
#include "front/spirv/binary/lines.h"
#include "front/spirv/binary/validate.h"
#include "front/spirv/reader.h"
#include "support/diagnostics.h"

namespace wavelane::spirv_reader {
namespace {

/// What SPIRV-Tools validates in about a second.
constexpr size_t kMaxBytes = size_t{16} << 20;
constexpr size_t kMaxInstructions = 500'000;
constexpr uint32_t kNewestVersion = 0x10600;

/// The header's third word holds the compiler's number in Khronos' registry, and then its version.
bool isEarlyGlslang(uint32_t generator) {
  constexpr uint32_t kGlslang = 8;
  constexpr uint32_t kShaderc = 13;
  const uint32_t compiler = generator >> 16;
  return (compiler == kGlslang || compiler == kShaderc) && (generator & 0xffff) < 3;
}

}  // namespace

bool isModule(std::string_view bytes) {
  return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

Binary::Binary(std::string fileName, std::string_view bytes) : file(std::move(fileName)) {
  readWords(bytes);
  barriersLackSemantics = isEarlyGlslang(words_[2]);
  std::vector<Instruction> all = split();
  locate(all, *sources, file);
  dropNonSemantic(all);
  dropOtherStages(all);
  validate(*this, std::span(words_).first(kHeaderWords), all);
  std::erase_if(all, [&](const Instruction& inst) { return takeHeading(inst) || annotations.add(inst); });
  indexFunctions(all);
}

void Binary::fail(Location location, const std::string& message, DiagnosticKind kind) const {
  // A module says only which line an instruction came from, so all of that is underlined.
  const Position at = sources->position(location);
  const size_t rest = at.column < at.lineText.size() ? at.lineText.size() - at.column : 0;
  throw CompileError({describe(*sources, kind, Span(location, location, location + rest),
                               location ? message : file + ": " + message)});
}

void Binary::readWords(std::string_view bytes) {
  if (!isModule(bytes)) fail({}, "this is not a SPIR-V binary: it does not start with the magic number");
  if (bytes.size() % 4 != 0 || bytes.size() / 4 < kHeaderWords) fail({}, "the module is cut short");
  if (bytes.size() > kMaxBytes) fail({}, fmt::format("a module may have {} MiB", kMaxBytes >> 20));
  words_.resize(bytes.size() / 4);
  std::memcpy(words_.data(), bytes.data(), bytes.size());
  if (words_[0] != spv::MagicNumber) {
    for (uint32_t& word : words_) word = __builtin_bswap32(word);
  }
  if (words_[1] > kNewestVersion)
    fail({}, fmt::format("SPIR-V {}.{} is not supported; 1.6 is the newest", words_[1] >> 16, words_[1] >> 8 & 0xff));
}

std::vector<Instruction> Binary::split() {
  std::vector<Instruction> all;
  for (std::span<const uint32_t> rest = std::span(words_).subspan(kHeaderWords); !rest.empty();) {
    if (all.size() == kMaxInstructions) fail({}, fmt::format("a module may have {} instructions", kMaxInstructions));
    const uint32_t length = rest[0] >> spv::WordCountShift;
    Instruction& inst = all.emplace_back(Instruction{static_cast<spv::Op>(rest[0] & spv::OpCodeMask)});
    const Definitions defines = definitionsOf(inst.op);
    if (length > rest.size()) fail({}, "the module is cut short");
    if (length < 1U + defines.type + defines.result) invalid("an instruction is too short");
    inst.words = rest.first(length);
    size_t next = 1;
    if (defines.type) inst.type = rest[next++];
    if (defines.result) inst.result = rest[next++];
    inst.operands = rest.subspan(next, length - next);
    rest = rest.subspan(length);
  }
  return all;
}

/// Debugging information changes no result, and is where compilers most often outrun the validator.
void Binary::dropNonSemantic(std::vector<Instruction>& all) {
  std::erase_if(all, [&](const Instruction& inst) {
    if (inst.op == spv::OpExtInstImport) instructionSets[inst.result] = inst.string(0);
    if (inst.op == spv::OpSource) fromHlsl |= inst[0] == spv::SourceLanguageHLSL;
    if (inst.op == spv::OpExtInst) {
      const std::string& set = instructionSets[inst[0]];
      return (set.starts_with("NonSemantic.") && set != kDebugPrintfSet) || set == "OpenCL.DebugInfo.100";
    }
    return inst.op == spv::OpSource || inst.op == spv::OpSourceContinued ||
           inst.op == newer::OpExtInstWithForwardRefsKHR;
  });
}

/// Slang and naga put all the stages of a source in one module. Their functions and declarations stay, unused.
void Binary::dropOtherStages(std::vector<Instruction>& all) const {
  std::unordered_set<Id> compute;
  for (const Instruction& inst : all) {
    if (inst.op == spv::OpEntryPoint && inst[0] == spv::ExecutionModelGLCompute) compute.insert(inst[1]);
  }
  if (compute.empty()) fail({}, "the module has no compute shader");
  std::erase_if(all, [&](const Instruction& inst) {
    if (inst.op == spv::OpEntryPoint) return inst[0] != spv::ExecutionModelGLCompute;
    return (inst.op == spv::OpExecutionMode || inst.op == spv::OpExecutionModeId) && !compute.contains(inst[0]);
  });
}

/// Takes in an instruction, if it only describes the module.
///
/// A capability or an extension is a permission, which changes nothing until it is used. So a module is refused for an
/// instruction, a type, a mode or a decoration, and never for what it merely declares.
bool Binary::takeHeading(const Instruction& inst) {
  switch (inst.op) {
    case spv::OpExecutionMode:
    case spv::OpExecutionModeId: modes.push_back(inst); break;
    case spv::OpEntryPoint: entryPoints.push_back({inst.string(2), inst[1]}); break;
    case spv::OpMemoryModel:
      if (inst[0] != spv::AddressingModelLogical && inst[0] != spv::AddressingModelPhysicalStorageBuffer64)
        fail({}, "OpMemoryModel with physical addresses is not supported");
      vulkanMemoryModel = inst[1] == spv::MemoryModelVulkan;
      break;
    case spv::OpString: strings[inst.result] = inst; break;
    case spv::OpNop:
    case spv::OpCapability:
    case spv::OpExtension:
    case spv::OpExtInstImport:
    case spv::OpSourceExtension:
    case spv::OpModuleProcessed:
    case spv::OpLine:
    case spv::OpNoLine:
    case spv::OpFunctionEnd: break;
    default: return false;
  }
  return true;
}

void Binary::indexFunctions(const std::vector<Instruction>& all) {
  Function* function = nullptr;
  Block* block = nullptr;
  for (const Instruction& inst : all) {
    if (inst.op == spv::OpFunction) {
      function = &functions[inst.result];
    } else if (function == nullptr) {
      declarations.push_back(inst);
      hasCooperativeMatrices |= inst.op == newer::OpTypeCooperativeMatrixKHR;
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

}  // namespace wavelane::spirv_reader
