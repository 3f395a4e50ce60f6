// What the emitters share. They take a kernel that has been through lowering.h, and translate it one for one.
#pragma once

#include <map>
#include <span>

#include "back/spirv/emit/assembler.h"
#include "back/spirv/target.h"
#include "back/spirv/writer.h"

namespace wavelane::spirv {

/// A pointer to something of a declared type.
struct Pointer {
  Id id = 0;
  ScalarType scalar = ScalarType::UInt32;
};

struct Function {
  Function(const ir::Kernel& of, const Target& on, const CompileOptions& with)
      : kernel(of), target(on), options(with), out(chooseVersion(of, with.vulkan)), ids(of.valueCount()) {}

  Id id(const ir::Value* value) {
    return value->isConstant() ? out.constant(value->type, value->bits) : ids[value->id];
  }
  Words idsOf(std::span<ir::Value* const> values);
  void define(const ir::Value* value, Id as) { ids[value->id] = as; }
  void define(const ir::Values& values, const Words& as);
  /// Between two types of one width.
  Id bitcast(Id value, Id from, Id to) { return from == to ? value : out.value(spv::OpBitcast, to, {value}); }
  Id builtIn(spv::BuiltIn which, uint32_t components);
  Id specConstant(uint32_t index);

  /// A variable at the resource's binding, or its counter's. It is an array if the resource is.
  Id declareResource(uint32_t resource, spv::StorageClass storage, Id type, std::string_view suffix = {});
  Id declareCounter(uint32_t resource, spv::StorageClass storage, Id type, Id buffer);
  /// Points into the element of that variable which `index` picks.
  Id chain(Id variable, uint32_t resource, const ir::Value* index, Id pointerType, const Words& path);
  /// Says of what comes from a resource that threads may have picked different ones.
  void markVarying(Id what, uint32_t resource, const ir::Value* index);

  /// The pointer's type has the width of the instruction's. `widest` is the scope of all that can reach the memory.
  void emitAtomic(const ir::Inst& inst, Pointer pointer, spv::Scope widest);

  const ir::Kernel& kernel;
  const Target& target;
  const CompileOptions& options;
  std::vector<Format> formats;

  Assembler out;
  Words ids;
  std::map<spv::BuiltIn, Id> builtIns;
  std::map<uint32_t, Id> specConstants;
};

/// The whole body.
void emitControlFlow(Function& function);

void emitArithmetic(Function& function, const ir::Inst& inst);
/// Thread ids, barriers and waves.
void emitGroupOperation(Function& function, const ir::Inst& inst);

}  // namespace wavelane::spirv
