#include "front/hlsl/lower/entry.h"

#include <algorithm>

#include "front/group_limits.h"
#include "front/hlsl/check/constants.h"
#include "front/hlsl/lower/bindings.h"
#include "front/hlsl/lower/lowerer.h"
#include "front/hlsl/lower/placements.h"
#include "front/hlsl/lower/precise.h"
#include "front/hlsl/preprocess/lexer.h"

namespace wavelane::hlsl {
namespace {

using ir::Op;

void checkFunction(const Function& function, Diagnostics& diagnostics) {
  if (!function.groupSize)
    fail(diag::InvalidEntryPoint, function.location, "entry point '{}' needs a [numthreads(X, Y, Z)] attribute",
         function.name);
  if (function.groupSizeError) throw *function.groupSizeError;
  if (!function.result->isVoid())
    fail(diag::InvalidEntryPoint, function.location, "entry point '{}' must return void", function.name);
  if (function.body == nullptr)
    fail(diag::NeverDefined, function.location, "entry point '{}' is never defined", function.name);
  front::checkGroupSize(*function.groupSize, function.groupSizeLocation, diagnostics);
  diagnostics.throwIfErrors();
}

/// The values of the system's semantics.
class Inputs {
 public:
  /// With `tiled`, each four consecutive threads take the ids of a square of two by two.
  Inputs(Program& program, Lowerer& lowerer, bool tiled)
      : types_(program.types), lowerer_(lowerer), b_(lowerer.builder()), tiled_(tiled) {}

  Operand read(const Type* type, const Token& semantic, const Name& name, Location location) {
    b_.location = location;
    if (type->isStruct()) {
      Values values;
      for (const Field& field : type->fields) {
        const Values own = lowerer_.memory().load(read(field.type, field.semantic, *field.name, location));
        values.insert(values.end(), own.begin(), own.end());
      }
      return Operand::of(type, std::move(values));
    }
    if (semantic.name == nullptr)
      fail(diag::InvalidEntryPoint, location, "'{}' needs a semantic, such as SV_DispatchThreadID", name.text);
    Values values = ids(semantic, type->size());
    if (!type->isNumeric() || (type->size() > values.size() && values.size() > 1)) {
      fail(diag::InvalidEntryPoint, location, "{} does not fit type '{}'", semantic.text(), nameOf(type));
    }
    const Type* natural = types_.tuple(Scalar::UInt, values.size());
    return lowerer_.convert(Operand::of(natural, std::move(values)), type);
  }

 private:
  Values ids(const Token& semantic, uint32_t count) {
    const std::vector<std::string> known = {"SV_DispatchThreadID", "SV_GroupID", "SV_GroupThreadID", "SV_GroupIndex"};
    std::string_view text = semantic.text();
    if (text.ends_with('0')) text.remove_suffix(1);
    const size_t which =
        std::ranges::find_if(known, [&](const auto& name) { return equalIgnoringCase(name, text); }) - known.begin();
    if (which == known.size()) {
      fail(diag::InvalidEntryPoint, semantic.location, "a compute shader has no input '{}'{}", semantic.text(),
           suggestName(text, known));
    }
    if (which == 3) return {groupIndex()};
    Values values;
    for (unsigned axis = 0; axis < std::min(count, 3U); ++axis) {
      values.push_back(which == 0 ? dispatchId(axis) : which == 1 ? b_.id(Op::GroupId, axis) : localId(axis));
    }
    return values;
  }

  Value* mad(Value* x, uint32_t factor, Value* y) { return b_(Op::IAdd, b_(Op::IMul, x, b_.u32(factor)), y); }
  const Size3& size() const { return b_.kernel().entry.groupSize; }

  Value* localId(unsigned axis) {
    if (!tiled_ || axis == 2) return b_.id(Op::LocalId, axis);
    Value* index = b_(Op::LocalIndex);
    Value* quad = b_(Op::LShr, b_(Op::URem, index, b_.u32(size()[0] * size()[1])), b_.u32(2));
    Value* corner = b_(Op::And, b_(Op::LShr, index, b_.u32(axis)), b_.u32(1));
    return mad(b_(axis == 0 ? Op::URem : Op::UDiv, quad, b_.u32(size()[0] / 2)), 2, corner);
  }

  Value* dispatchId(unsigned axis) {
    if (!tiled_) return b_.dispatchId(axis);
    Value* group = b_.id(Op::GroupId, axis);
    return mad(group, size()[axis], localId(axis));
  }

  Value* groupIndex() {
    if (!tiled_) return b_(Op::LocalIndex);
    Value* index = localId(2);
    for (unsigned axis : {1, 0}) index = mad(index, size()[axis], localId(axis));
    return index;
  }

  Types& types_;
  Lowerer& lowerer_;
  ir::Builder& b_;
  bool tiled_;
};

/// Gives where quads are first used, if they are.
Location lowerInto(ir::Kernel& kernel, Program& program, const EntryPoint& entry, bool strict, bool tiled) {
  const Function& function = *entry.function;
  kernel.entry = {.name = entry.name, .groupSize = *function.groupSize, .waveSize = function.waveSize};
  if (program.dialect.keepsDenormals) kernel.floats.preservesDenormals = 32;
  std::vector<Variable*> uniforms;
  if (!entry.arguments) std::ranges::copy_if(function.parameters, std::back_inserter(uniforms), &Variable::uniform);
  Constants constants(program);
  Bindings bindings(program, uniforms, constants, kernel.entry, entry.unspecialized);
  Lowerer lowerer(program, kernel, &bindings);
  lowerer.builder().precise = strict;

  Inputs inputs(program, lowerer, tiled);
  std::vector<Operand> arguments;
  size_t nextArgument = 0;
  for (const Variable* parameter : function.parameters) {
    if (parameter->out)
      fail(diag::InvalidEntryPoint, parameter->location, "a compute shader has no outputs, so '{}' cannot be one",
           parameter->name->text);
    if (!parameter->uniform) {
      arguments.push_back(inputs.read(parameter->type, parameter->semantic, *parameter->name, parameter->location));
    } else if (entry.arguments) {
      arguments.push_back(lowerer.evaluate(*entry.arguments->at(nextArgument)));
      ++nextArgument;
    } else {
      arguments.push_back(bindings.operandOf(*parameter, lowerer.memory(), lowerer.builder()));
    }
  }
  lowerer.builder().location = function.location;
  lowerer.lowerEntry(function, std::move(arguments));
  resolveResources(kernel, lowerer.memory().origins);
  if (!strict) spreadPrecise(kernel, lowerer.memory().origins);
  bindings.finish();
  checkPlacements(program, kernel.entry.resources);
  return lowerer.quadUse();
}

}  // namespace

ir::Kernel lowerEntryPoint(Program& program, const EntryPoint& entry, bool strict, Diagnostics& diagnostics) {
  checkFunction(*entry.function, diagnostics);
  ir::Kernel kernel;
  const Location quadUse = lowerInto(kernel, program, entry, strict, false);
  front::measureGroupMemory(kernel, diagnostics);
  diagnostics.throwIfErrors();
  if (!quadUse) return kernel;
  const auto [x, y, z] = kernel.entry.groupSize;
  if (program.dialect.fxc) {
    fail(diag::NotInCompute, quadUse,
         "a compute shader has no derivatives before Shader Model 6.6; to sample, use SampleLevel or SampleGrad");
  }
  const bool squares = x % 2 == 0 && y % 2 == 0;
  if (!squares && x * y * z % 4 != 0) {
    fail(diag::NotInCompute, quadUse,
         "this needs quads of threads, which numthreads({}, {}, {}) does not form; to sample, use SampleLevel", x, y,
         z);
  }
  if (!squares || x == 2) return kernel;
  ir::Kernel tiled;
  lowerInto(tiled, program, entry, strict, true);
  tiled.entry.groupSharedBytes = kernel.entry.groupSharedBytes;
  return tiled;
}

}  // namespace wavelane::hlsl
