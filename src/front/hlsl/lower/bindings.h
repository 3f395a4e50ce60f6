#pragma once

#include <unordered_map>

#include "front/hlsl/lower/memory.h"
#include "front/hlsl/tree/ast.h"

namespace wavelane::hlsl {

class Constants;

/// Turns a program's uniforms into an entry point's resources.
class Bindings {
 public:
  /// `parameters` are those of the entry point that are uniforms.
  Bindings(Program& program, const std::vector<Variable*>& parameters, Constants& constants, EntryPointInfo& entry,
           bool unspecialized);

  Operand operandOf(const Variable& uniform, Memory& memory, ir::Builder& b) const;
  /// Whether it is a specialisation constant whose value is not known yet.
  bool isLeftOpen(const Variable& variable) const { return openConstants_.contains(&variable); }
  Operand openConstant(const Variable& variable, ir::Builder& b) const;
  /// The number of the array that stands for a descriptor heap, seen as one type.
  uint32_t heap(const Type* type);
  /// Once it is known which resources are used: checks them, and gives registers to those without.
  void finish();

 private:
  struct Binding {
    uint32_t buffer = 0;
    uint32_t offset = 0;
    const DataType* layout = nullptr;
    uint32_t firstObject = 0;
  };
  const DataType& layoutOf(const Type* type, BufferUse use, Location location);
  ResourceInfo describe(std::string name, const Type* type, Location location);
  uint32_t add(ResourceInfo resource, const Placement& placement, Location location);
  void addBuffer(const ConstantBuffer& buffer, const std::vector<Variable*>& members);
  void addObjects(const Variable& variable, const Type* type, const std::string& name, uint64_t count,
                  Placement& placement);
  std::vector<std::byte> initialBytes(const Variable& variable, const DataType& layout);
  void addSpecializationConstants(EntryPointInfo& entry, bool unspecialized);
  void assignRegisters();

  Program& program_;
  Constants& constants_;
  std::vector<ResourceInfo>& resources_;
  std::vector<Location> locations_;
  std::unordered_map<const Variable*, Binding> bindings_;
  std::unordered_map<const Type*, uint32_t> heaps_;
  std::unordered_map<const Variable*, uint32_t> openConstants_;  ///< With their places in the entry point's list.
  uint32_t order_ = 0;  ///< The `declarationOrder` of the resources that are being added.
  uint64_t members_ = 0;
};

}  // namespace wavelane::hlsl
