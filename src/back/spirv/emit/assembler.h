// The words of a SPIR-V module with one entry point, kept by section.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "back/spirv/version.h"
#include "ir/ir.h"

namespace wavelane::spirv {

using Id = uint32_t;
using Words = std::vector<uint32_t>;

class Assembler {
 public:
  explicit Assembler(uint32_t version) : version_(version) {}

  /// The N of SPIR-V 1.N.
  uint32_t version() const { return version_; }
  Id newId();

  void need(spv::Capability capability);
  void needExtension(std::string_view name) { extensions_.emplace(name); }
  const std::set<spv::Capability>& capabilities() const { return capabilities_; }
  const std::set<std::string, std::less<>>& extensions() const { return extensions_; }

  /// Equal types are one id.
  Id type(spv::Op op, const Words& operands = {});
  /// A type that will get decorations of its own.
  Id distinctType(spv::Op op, const Words& operands);
  /// Integers are unsigned. More than one component makes a vector.
  Id type(ir::Type scalar, size_t components = 1);
  Id type(ScalarType scalar, size_t components = 1);
  Id pointer(spv::StorageClass storage, Id pointee) { return type(spv::OpTypePointer, {storage, pointee}); }

  Id constant(ir::Type scalar, uint64_t bits);
  Id u32(uint32_t value) { return constant(ir::Type::I32, value); }
  Id i32(uint32_t bits) { return global(spv::OpConstant, type(ScalarType::Int32), {bits}); }
  Id composite(Id ofType, const Words& parts) { return global(spv::OpConstantComposite, ofType, parts); }
  Id undefined(ir::Type scalar) { return global(spv::OpUndef, type(scalar), {}); }
  /// A constant that an application may replace.
  Id specConstant(ScalarType scalar, uint64_t bits);
  Id variable(spv::StorageClass storage, Id pointee, Id initializer = 0);

  void name(Id id, std::string_view text);
  void nameMember(Id structure, uint32_t member, std::string_view text);
  Id string(std::string_view text);
  void decorate(Id id, spv::Decoration decoration, const Words& operands = {});
  void decorateWithId(Id id, spv::Decoration decoration, Id operand);
  void decorateWithText(Id id, spv::Decoration decoration, std::string_view text);
  void decorateMember(Id structure, uint32_t member, spv::Decoration decoration, const Words& operands = {});
  void executionMode(spv::ExecutionMode mode, const Words& operands);

  struct Started {
    Id function;
    Words parameters;
  };
  /// One function at a time. Each must then start a block.
  Started startFunction(Id result, const Words& parameterTypes);
  void startEntryPoint();
  void endFunction() { statement(spv::OpFunctionEnd); }

  // A function's body.
  Id value(spv::Op op, Id ofType, const Words& operands);
  Id extended(uint32_t glslInstruction, Id ofType, const Words& operands);
  void statement(spv::Op op, const Words& operands = {});
  void startBlock(Id label);
  Id currentBlock() const { return block_; }
  /// For operands that are not known until later.
  size_t position() const { return code_.size(); }
  void patch(size_t position, Id id) { code_[position] = id; }

  Words finish(std::string_view entryPoint);

 private:
  static constexpr Id kGlsl = 1;
  static constexpr Id kFunction = 2;

  Id global(spv::Op op, Id ofType, const Words& operands);

  struct Hash {
    size_t operator()(const Words& words) const {
      return std::hash<std::string_view>()({reinterpret_cast<const char*>(words.data()), words.size() * 4});
    }
  };

  uint32_t version_;
  Id bound_ = kFunction + 1;
  Id block_ = 0;
  std::set<spv::Capability> capabilities_ = {spv::CapabilityShader};
  std::set<std::string, std::less<>> extensions_;
  std::unordered_map<Words, Id, Hash> interned_;
  std::map<std::string, Id, std::less<>> strings_;
  Words interface_, modes_, names_, decorations_, globals_, code_;
};

/// A value is split into its scalars, or joined from them. One scalar is not a vector.
Words split(Assembler& out, Id vector, Id scalarType, size_t count);
Id join(Assembler& out, Id ofType, const Words& scalars);

}  // namespace wavelane::spirv
