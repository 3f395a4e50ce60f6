#include "back/spirv/emit/assembler.h"

#include "ir/evaluate.h"
#include "ir/math.h"
#include "wavelane/error.h"

namespace wavelane::spirv {
namespace {

constexpr Id kMaxBound = 0x3fffff;
constexpr size_t kMaxInstructionWords = 0xffff;
constexpr size_t kMaxTextBytes = 4096;

void append(Words& section, spv::Op op, std::initializer_list<uint32_t> head, const Words& tail = {}) {
  const size_t count = 1 + head.size() + tail.size();
  if (count > kMaxInstructionWords) {
    throw InputError(
        "SPIR-V cannot hold an array of over 65,532 constants, nor so many variables, nor 32,766 exits "
        "from one construct");
  }
  section.push_back(static_cast<uint32_t>(count) << spv::WordCountShift | op);
  section.insert(section.end(), head);
  section.insert(section.end(), tail.begin(), tail.end());
}

Words literal(std::string_view text) {
  text = text.substr(0, kMaxTextBytes);
  Words words(text.size() / 4 + 1);
  text.copy(reinterpret_cast<char*>(words.data()), text.size());
  return words;
}

Words literal(ir::Type scalar, uint64_t bits) {
  Words words = {static_cast<uint32_t>(bits)};
  if (bitWidth(scalar) == 64) words.push_back(static_cast<uint32_t>(bits >> 32));
  return words;
}

}  // namespace

Id Assembler::newId() {
  if (bound_ == kMaxBound) throw InputError("the shader needs over 4,194,302 ids, which SPIR-V cannot hold");
  return bound_++;
}

void Assembler::need(spv::Capability capability) {
  if (!capabilities_.insert(capability).second) return;
  if (const std::string_view extension = extensionFor(capability, version_); !extension.empty())
    needExtension(extension);
}

Id Assembler::type(spv::Op op, const Words& operands) { return global(op, 0, operands); }

Id Assembler::distinctType(spv::Op op, const Words& operands) {
  const Id id = newId();
  append(globals_, op, {id}, operands);
  return id;
}

Id Assembler::type(ir::Type scalar, size_t components) { return type(scalarOf(scalar), components); }

Id Assembler::type(ScalarType scalar, size_t components) {
  if (components > 1) return type(spv::OpTypeVector, {type(scalar), static_cast<uint32_t>(components)});
  if (scalar == ScalarType::Bool) return type(spv::OpTypeBool);
  const bool real = isFloat(ir::typeOf(scalar));
  const uint32_t bits = bitWidth(ir::typeOf(scalar));
  if (bits == 8) need(spv::CapabilityInt8);
  if (bits == 16) need(real ? spv::CapabilityFloat16 : spv::CapabilityInt16);
  if (bits == 64) need(real ? spv::CapabilityFloat64 : spv::CapabilityInt64);
  return real ? type(spv::OpTypeFloat, {bits}) : type(spv::OpTypeInt, {bits, ir::math::isSigned(scalar) ? 1U : 0U});
}

Id Assembler::constant(ir::Type scalar, uint64_t bits) {
  if (scalar == ir::Type::Bool) return global(bits != 0 ? spv::OpConstantTrue : spv::OpConstantFalse, type(scalar), {});
  return global(spv::OpConstant, type(scalar), literal(scalar, bits));
}

Id Assembler::specConstant(ScalarType scalar, uint64_t bits) {
  const Id ofType = type(scalar);
  const Id id = newId();
  if (scalar == ScalarType::Bool) {
    append(globals_, bits != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse, {ofType, id});
    return id;
  }
  // A short signed literal is extended by its sign.
  if (ir::math::isSigned(scalar)) bits = ir::signExtend(ir::typeOf(scalar), bits);
  append(globals_, spv::OpSpecConstant, {ofType, id}, literal(ir::typeOf(scalar), bits));
  return id;
}

Id Assembler::global(spv::Op op, Id ofType, const Words& operands) {
  Words key = {op, ofType};
  key.insert(key.end(), operands.begin(), operands.end());
  Id& id = interned_[std::move(key)];
  if (id != 0) return id;
  id = newId();
  if (ofType == 0) {
    append(globals_, op, {id}, operands);
  } else {
    append(globals_, op, {ofType, id}, operands);
  }
  return id;
}

Id Assembler::variable(spv::StorageClass storage, Id pointee, Id initializer) {
  const Id ofType = pointer(storage, pointee);
  const Id id = newId();
  // Before 1.4, an entry point lists only its inputs and outputs.
  if (version_ >= 4 || storage == spv::StorageClassInput) interface_.push_back(id);
  append(globals_, spv::OpVariable, {ofType, id, storage}, initializer != 0 ? Words{initializer} : Words{});
  return id;
}

void Assembler::name(Id id, std::string_view text) {
  if (!text.empty()) append(names_, spv::OpName, {id}, literal(text));
}

void Assembler::nameMember(Id structure, uint32_t member, std::string_view text) {
  append(names_, spv::OpMemberName, {structure, member}, literal(text));
}

Id Assembler::string(std::string_view text) {
  const auto found = strings_.find(text);
  return found != strings_.end() ? found->second : strings_.emplace(text, newId()).first->second;
}

void Assembler::decorate(Id id, spv::Decoration decoration, const Words& operands) {
  append(decorations_, spv::OpDecorate, {id, decoration}, operands);
}

void Assembler::decorateWithId(Id id, spv::Decoration decoration, Id operand) {
  append(decorations_, spv::OpDecorateId, {id, decoration, operand});
}

void Assembler::decorateWithText(Id id, spv::Decoration decoration, std::string_view text) {
  append(decorations_, spv::OpDecorateString, {id, decoration}, literal(text));
}

void Assembler::decorateMember(Id structure, uint32_t member, spv::Decoration decoration, const Words& operands) {
  append(decorations_, spv::OpMemberDecorate, {structure, member, decoration}, operands);
}

void Assembler::executionMode(spv::ExecutionMode mode, const Words& operands) {
  append(modes_, spv::OpExecutionMode, {kFunction, mode}, operands);
}

Assembler::Started Assembler::startFunction(Id result, const Words& parameterTypes) {
  Words types = {result};
  types.insert(types.end(), parameterTypes.begin(), parameterTypes.end());
  Started started = {value(spv::OpFunction, result, {spv::FunctionControlMaskNone, type(spv::OpTypeFunction, types)})};
  for (const Id ofType : parameterTypes) started.parameters.push_back(value(spv::OpFunctionParameter, ofType, {}));
  return started;
}

void Assembler::startEntryPoint() {
  const Id nothing = type(spv::OpTypeVoid);
  statement(spv::OpFunction, {nothing, kFunction, spv::FunctionControlMaskNone, type(spv::OpTypeFunction, {nothing})});
}

Id Assembler::value(spv::Op op, Id ofType, const Words& operands) {
  const Id id = newId();
  append(code_, op, {ofType, id}, operands);
  return id;
}

Id Assembler::extended(uint32_t glslInstruction, Id ofType, const Words& operands) {
  const Id id = newId();
  append(code_, spv::OpExtInst, {ofType, id, kGlsl, glslInstruction}, operands);
  return id;
}

void Assembler::statement(spv::Op op, const Words& operands) { append(code_, op, {}, operands); }

void Assembler::startBlock(Id label) {
  append(code_, spv::OpLabel, {label});
  block_ = label;
}

Words Assembler::finish(std::string_view entryPoint) {
  name(kFunction, entryPoint);

  Words module = {spv::MagicNumber, 1U << 16 | version_ << 8, 0, bound_, 0};
  const auto add = [&](const Words& section) { module.insert(module.end(), section.begin(), section.end()); };
  for (const spv::Capability capability : capabilities_) append(module, spv::OpCapability, {capability});
  for (const std::string& extension : extensions_) append(module, spv::OpExtension, {}, literal(extension));
  append(module, spv::OpExtInstImport, {kGlsl}, literal("GLSL.std.450"));
  const bool hasAddresses = capabilities_.contains(spv::CapabilityPhysicalStorageBufferAddresses);
  append(module, spv::OpMemoryModel,
         {hasAddresses ? spv::AddressingModelPhysicalStorageBuffer64 : spv::AddressingModelLogical,
          spv::MemoryModelGLSL450});
  Words entry = literal(entryPoint);
  entry.insert(entry.end(), interface_.begin(), interface_.end());
  append(module, spv::OpEntryPoint, {spv::ExecutionModelGLCompute, kFunction}, entry);
  add(modes_);
  for (const auto& [text, id] : strings_) append(module, spv::OpString, {id}, literal(text));
  add(names_);
  add(decorations_);
  add(globals_);
  add(code_);
  return module;
}

Words split(Assembler& out, Id vector, Id scalarType, size_t count) {
  if (count == 1) return {vector};
  Words scalars;
  for (uint32_t i = 0; i < count; ++i) scalars.push_back(out.value(spv::OpCompositeExtract, scalarType, {vector, i}));
  return scalars;
}

Id join(Assembler& out, Id ofType, const Words& scalars) {
  return scalars.size() == 1 ? scalars[0] : out.value(spv::OpCompositeConstruct, ofType, scalars);
}

}  // namespace wavelane::spirv
