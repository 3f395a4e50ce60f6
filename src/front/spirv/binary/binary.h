// The first phase: a module's bytes, validated and indexed. All of its entry points share the result.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "front/spirv/binary/annotations.h"
#include "front/spirv/binary/instruction.h"
#include "support/diagnostic_kinds.h"

namespace wavelane::spirv_reader {

/// The one non-semantic set of instructions that is translated.
inline constexpr std::string_view kDebugPrintfSet = "NonSemantic.DebugPrintf";

struct Block {
  Id label = 0;
  std::vector<Instruction> phis;
  std::unordered_map<Id, std::vector<Id>> incoming;  ///< By the block before: a value for each of `phis`.
  std::vector<Instruction> body;
  Instruction merge;  ///< OpNop if there is none.
  Instruction terminator;
};

struct Function {
  std::vector<Id> parameters;
  Id entry = 0;
  std::unordered_map<Id, Block> blocks;
};

struct EntryPoint {
  std::string name;
  Id function = 0;
};

class Binary {
 public:
  /// Throws CompileError.
  Binary(std::string fileName, std::string_view bytes);

  [[noreturn]] void fail(Location location, const std::string& message, DiagnosticKind kind = diag::RefusedSpirv) const;
  [[noreturn]] void invalid(const std::string& why, Location location = {}) const {
    fail(location, "invalid SPIR-V: " + why, diag::InvalidSpirv);
  }

  std::string file;
  std::shared_ptr<SourceMap> sources = std::make_shared<SourceMap>();
  bool fromHlsl = false;
  bool vulkanMemoryModel = false;
  bool hasCooperativeMatrices = false;
  /// An early glslang wrote it, whose barrier() does not say that it orders shared memory.
  bool barriersLackSemantics = false;

  std::vector<EntryPoint> entryPoints;  ///< Only the compute shaders.
  std::vector<Instruction> modes;       ///< Of all entry points.
  std::unordered_map<Id, std::string> instructionSets;
  std::unordered_map<Id, Instruction> strings;
  Annotations annotations;
  std::vector<Instruction> declarations;  ///< Types, constants and global variables.
  std::unordered_map<Id, Function> functions;

 private:
  void readWords(std::string_view bytes);
  std::vector<Instruction> split();
  void dropNonSemantic(std::vector<Instruction>& all);
  void dropOtherStages(std::vector<Instruction>& all) const;
  bool takeHeading(const Instruction& inst);
  void indexFunctions(const std::vector<Instruction>& all);

  std::vector<uint32_t> words_;
};

}  // namespace wavelane::spirv_reader
