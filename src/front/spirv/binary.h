// A validated module, indexed.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <unordered_map>
#include <vector>

#include "support/source.h"

namespace wavelane::spirv_reader {

using Id = uint32_t;

struct Instruction {
  spv::Op op = spv::OpNop;
  Id type = 0;
  Id result = 0;
  std::span<const uint32_t> operands;  ///< Those after the type and the result.
  Location location;
  std::span<const uint32_t> words;

  size_t size() const { return operands.size(); }
  /// 0 past the end, which is how optional masks read.
  uint32_t operator[](size_t i) const { return i < size() ? operands[i] : 0; }
  std::span<const uint32_t> from(size_t i) const { return operands.subspan(std::min(i, size())); }
  std::string string(size_t first) const;
  std::string name() const;
};

bool endsBlock(spv::Op op);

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
  static constexpr uint32_t kWhole = UINT32_MAX;

  /// Throws CompileError.
  Binary(std::string fileName, std::string_view bytes);

  [[noreturn]] void fail(Location location, const std::string& message) const;
  [[noreturn]] void invalid(const std::string& why, Location location = {}) const {
    fail(location, "invalid SPIR-V: " + why);
  }
  std::string nameOf(Id id, uint32_t member = kWhole) const;
  /// The decoration's first operand, or 0 if it has none.
  std::optional<uint32_t> decoration(Id id, spv::Decoration which, uint32_t member = kWhole) const;

  std::string file;
  std::shared_ptr<SourceMap> sources = std::make_shared<SourceMap>();
  bool fromHlsl = false;
  bool vulkanMemoryModel = false;
  bool barriersLackSemantics =
      false;  ///< An early glslang wrote it, whose barrier() does not say that it orders memory.
  std::vector<EntryPoint> entryPoints;  ///< Only the compute shaders.
  std::vector<Instruction> modes;
  std::unordered_map<Id, std::string> instructionSets;
  std::vector<Instruction> declarations;  ///< Types, constants and global variables.
  std::unordered_map<Id, Function> functions;

 private:
  std::vector<Instruction> split();
  void dropNonSemantic(std::vector<Instruction>& all);
  bool annotate(const Instruction& inst);
  void structure(const std::vector<Instruction>& all);

  std::vector<uint32_t> words_;
  std::map<std::pair<Id, uint32_t>, std::string> names_;
  std::map<std::tuple<Id, uint32_t, uint32_t>, uint32_t> decorations_;
};

/// Gives each instruction the location that OpLine or DebugLine names, in files that it adds to `sources`.
void locate(std::vector<Instruction>& all, SourceMap& sources);

}  // namespace wavelane::spirv_reader
