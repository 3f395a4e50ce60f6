#include <algorithm>
#include <bit>
#include <numeric>

#include "analysis/ranges.h"
#include "back/spirv/emit/memory.h"

namespace wavelane::spirv {
namespace {

using ir::Op;
using ir::Type;

bool isConstants(const ResourceInfo& resource) { return resource.kind == ResourceKind::ConstantBuffer; }
bool isStructured(const ResourceInfo& resource) { return resource.kind == ResourceKind::StructuredBuffer; }

/// Asks for what it takes to keep scalars of so many bytes in the buffer.
void needStorage(Assembler& out, const ResourceInfo& resource, uint32_t bytes) {
  const auto need = [&](spv::Capability pushed, spv::Capability uniform, spv::Capability storage) {
    out.need(resource.pushConstant ? pushed : isUniformBuffer(resource) ? uniform : storage);
  };
  if (bytes == 1) {
    need(spv::CapabilityStoragePushConstant8, spv::CapabilityUniformAndStorageBuffer8BitAccess,
         spv::CapabilityStorageBuffer8BitAccess);
  } else if (bytes == 2) {
    need(spv::CapabilityStoragePushConstant16, spv::CapabilityUniformAndStorageBuffer16BitAccess,
         spv::CapabilityStorageBuffer16BitAccess);
  }
}

void needStorage(Assembler& out, const ResourceInfo& resource, const DataType& type) {
  if (type.members.empty() && type.size != 0) needStorage(out, resource, sizeOf(type.scalar));
  for (const Member& member : type.members) needStorage(out, resource, member.type);
}

/// The unsigned integer of one, two or four bytes.
ScalarType unitOf(uint32_t bytes) {
  if (bytes == 1) return ScalarType::UInt8;
  return bytes == 2 ? ScalarType::UInt16 : ScalarType::UInt32;
}

/// The leaf of each scalar of an access, or nothing unless all of them are of its width.
std::vector<Leaf> leavesOf(const std::optional<DataType>& element, const ir::Inst& inst, Type type, uint32_t count) {
  if (!element || !inst.offset()->isConstant()) return {};
  std::vector<Leaf> leaves;
  for (uint32_t i = 0; i < count; ++i) {
    const auto leaf = findLeaf(*element, static_cast<uint32_t>(inst.offset()->bits) + i * byteSize(type));
    if (!leaf || sizeOf(leaf->scalar) != byteSize(type)) return {};
    leaves.push_back(*leaf);
  }
  return leaves;
}

}  // namespace

Buffers::Buffers(Function& function) : f_(function) {
  const bool scalarLayout = f_.options.vulkan.layout == BufferLayout::Scalar;
  for (const ResourceInfo& resource : f_.kernel.entry.resources)
    buffers_.push_back({inStandardLayout(resource, scalarLayout)});
  ir::walk(f_.kernel.body(), [&](const ir::Inst& inst) {
    if (!isOneOf(inst.op, {Op::BufferLoad, Op::BufferStore, Op::BufferAtomic})) return;
    Buffer& buffer = buffers_[inst.object];
    const Type type = inst.payload().front()->type;
    buffer.narrowestAccess = std::min(buffer.narrowestAccess, byteSize(type));
    // An entry point has only one variable of push constants, so it cannot have a view beside it.
    if (f_.kernel.resource(inst).pushConstant && leavesOf(buffer.type, inst, type, inst.results.size()).empty()) {
      buffer.type.reset();
    }
  });
}

/// Before SPIR-V 1.3, a storage buffer is told from a uniform buffer only by the decoration of its block.
spv::StorageClass Buffers::storageOf(const ResourceInfo& resource) const {
  if (resource.pushConstant) return spv::StorageClassPushConstant;
  if (isUniformBuffer(resource) || f_.out.version() < kForVulkan11) return spv::StorageClassUniform;
  return spv::StorageClassStorageBuffer;
}

void Buffers::markAsBlock(const ResourceInfo& resource, Id block) {
  const bool isOldStorage = storageOf(resource) == spv::StorageClassUniform && !isUniformBuffer(resource);
  f_.out.decorate(block, isOldStorage ? spv::DecorationBufferBlock : spv::DecorationBlock);
}

Id Buffers::declare(uint32_t resource, Id block, size_t members, std::string_view suffix) {
  const ResourceInfo& info = f_.kernel.entry.resources[resource];
  markAsBlock(info, block);
  const Id variable = f_.declareResource(resource, storageOf(info), block, suffix);
  blockPointers_[variable] = f_.out.pointer(storageOf(info), block);
  if (info.writable || info.pushConstant || isUniformBuffer(info)) return variable;
  for (uint32_t member = 0; member < members; ++member)
    f_.out.decorateMember(block, member, spv::DecorationNonWritable);
  if (!f_.options.resourcesMayAlias) f_.out.decorate(variable, spv::DecorationRestrict);
  return variable;
}

Id Buffers::keep(uint32_t resource) {
  const Buffer& buffer = buffers_[resource];
  if (buffer.type) return typed(resource);
  if (!buffer.views.empty()) return buffer.views.begin()->second;
  return view(resource, ScalarType::UInt32, isUniformBuffer(f_.kernel.entry.resources[resource]) ? 4 : 1);
}

Id Buffers::typed(uint32_t resource) {
  const ResourceInfo& info = f_.kernel.entry.resources[resource];
  Id& variable = buffers_[resource].typed;
  if (variable != 0) return variable;
  needStorage(f_.out, info, info.element);
  const DataType& type = *buffers_[resource].type;
  variable = declare(resource, declareBlock(f_.out, info, type), isConstants(info) ? type.members.size() : 1);
  return variable;
}

Id Buffers::view(uint32_t resource, ScalarType scalar, uint32_t count) {
  const ResourceInfo& info = f_.kernel.entry.resources[resource];
  Buffer& buffer = buffers_[resource];
  if (buffer.type) typed(resource);
  const uint32_t bytes = sizeOf(scalar) * count;
  const bool first = !buffer.type && buffer.views.empty();
  Id& variable = buffer.views[{scalar, count}];
  if (variable != 0) return variable;
  needStorage(f_.out, info, bytes);
  const uint32_t length = isConstants(info) ? constantBytes(info) / bytes : 0;
  const Id block = declareArrayBlock(f_.out, f_.out.type(scalar, count), bytes, length);
  return variable = declare(resource, block, 1, first ? "" : ".view" + std::to_string(bytes));
}

std::vector<Buffers::Piece> Buffers::typedPieces(const ir::Inst& inst, Type type, uint32_t count) {
  Assembler& out = f_.out;
  const ResourceInfo& info = f_.kernel.resource(inst);
  const std::vector<Leaf> leaves = leavesOf(buffers_[inst.object].type, inst, type, count);
  const bool canWiden = count > 1 && byteSize(type) == 4 && !isConstants(info) && alignmentOf(inst) >= 8;
  if (f_.target.widensAccesses && canWiden && !leaves.empty() && leaves[0].components == 1) return {};
  std::vector<Piece> pieces;
  for (size_t i = 0; i < leaves.size(); i += pieces.back().count) {
    const Leaf& leaf = leaves[i];
    const bool whole = leaf.component == 0 && i + leaf.components <= count;
    Words path = isStructured(info) ? Words{out.u32(0), f_.id(inst.element())} : Words{};
    for (const uint32_t index : leaf.path) path.push_back(out.u32(index));
    if (!whole) path.push_back(out.u32(leaf.component));
    const uint32_t scalars = whole ? leaf.components : 1;
    const Id pointer = out.pointer(storageOf(info), out.type(leaf.scalar, scalars));
    pieces.push_back(
        {{f_.chain(typed(inst.object), inst.object, inst.arrayIndex(), pointer, path), leaf.scalar}, scalars});
  }
  return pieces;
}

uint32_t Buffers::alignmentOf(const ir::Inst& inst) const {
  const ResourceInfo& info = f_.kernel.resource(inst);
  const uint32_t ofStride = 1U << std::countr_zero(isStructured(info) ? info.element.size | kRowBytes : kRowBytes);
  return std::min(analysis::knownAlignment(inst.offset()), ofStride);
}

/// The access's address in units, which divide the stride, plus some more.
Id Buffers::indexInView(const ir::Inst& inst, uint32_t unit, uint32_t plus) {
  Assembler& out = f_.out;
  const Id u32 = out.type(Type::I32);
  const ir::Value* offset = inst.offset();
  Id index = 0;
  if (offset->isConstant()) {
    index = out.u32(static_cast<uint32_t>(offset->bits) / unit + plus);
  } else {
    index = out.value(spv::OpShiftRightLogical, u32, {f_.id(offset), out.u32(std::countr_zero(unit))});
    if (plus != 0) index = out.value(spv::OpIAdd, u32, {index, out.u32(plus)});
  }
  const ResourceInfo& info = f_.kernel.resource(inst);
  if (!isStructured(info)) return index;
  const Id first = out.value(spv::OpIMul, u32, {f_.id(inst.element()), out.u32(info.element.size / unit)});
  return out.value(spv::OpIAdd, u32, {first, index});
}

std::vector<Buffers::Piece> Buffers::viewPieces(const ir::Inst& inst, ScalarType scalar, uint32_t count) {
  Assembler& out = f_.out;
  const ResourceInfo& info = f_.kernel.resource(inst);
  const uint32_t size = sizeOf(scalar);
  const uint32_t alignment = alignmentOf(inst);
  const bool rows = isUniformBuffer(info);
  std::vector<Piece> pieces;
  for (uint32_t done = 0; done < count; done += pieces.back().count) {
    uint32_t width = size == 4 && !info.pushConstant ? std::bit_floor(std::clamp(alignment / 4, 1U, count - done)) : 1;
    if (rows && width != 4) width = 1;
    Words path = {out.u32(0)};
    if (!rows || width == 4) {
      path.push_back(indexInView(inst, size * width, done / width));
    } else if (alignment == kRowBytes) {
      path.insert(path.end(), {indexInView(inst, kRowBytes, done / 4), out.u32(done % 4)});
    } else {
      const Id word = indexInView(inst, 4, done);
      path.push_back(out.value(spv::OpShiftRightLogical, out.type(Type::I32), {word, out.u32(2)}));
      path.push_back(out.value(spv::OpBitwiseAnd, out.type(Type::I32), {word, out.u32(3)}));
    }
    const Id variable = view(inst.object, scalar, rows ? 4 : width);
    const Id pointer = out.pointer(storageOf(info), out.type(scalar, width));
    pieces.push_back({{f_.chain(variable, inst.object, inst.arrayIndex(), pointer, path), scalar}, width});
  }
  return pieces;
}

Words Buffers::load(const std::vector<Piece>& pieces, Type as) {
  Assembler& out = f_.out;
  Words scalars;
  for (const auto& [pointer, count] : pieces) {
    const Id stored = out.type(pointer.scalar, count);
    const Id loaded = f_.bitcast(out.value(spv::OpLoad, stored, {pointer.id}), stored, out.type(as, count));
    for (const Id scalar : split(out, loaded, out.type(as), count)) scalars.push_back(scalar);
  }
  return scalars;
}

void Buffers::store(const std::vector<Piece>& pieces, const Words& values, Type type) {
  Assembler& out = f_.out;
  auto next = values.begin();
  for (const auto& [pointer, count] : pieces) {
    const Id given = out.type(type, count);
    const Id value = f_.bitcast(join(out, given, {next, next + count}), given, out.type(pointer.scalar, count));
    out.statement(spv::OpStore, {pointer.id, value});
    next += count;
  }
}

Words Buffers::emitLoad(const ir::Inst& inst) {
  Assembler& out = f_.out;
  const Type type = inst.results[0]->type;
  const auto count = static_cast<uint32_t>(inst.results.size());
  if (const auto pieces = typedPieces(inst, type, count); !pieces.empty()) return load(pieces, type);
  if (byteSize(type) < 4 && isConstants(f_.kernel.resource(inst))) return loadPartsOfWords(inst);
  if (byteSize(type) <= 4) return load(viewPieces(inst, unitOf(byteSize(type)), count), type);
  const Words words = load(viewPieces(inst, ScalarType::UInt32, 2 * count), Type::I32);
  Words scalars;
  for (size_t i = 0; i < words.size(); i += 2) {
    const Id pair = join(out, out.type(Type::I32, 2), {words[i], words[i + 1]});
    scalars.push_back(out.value(spv::OpBitcast, out.type(type), {pair}));
  }
  return scalars;
}

Words Buffers::loadPartsOfWords(const ir::Inst& inst) {
  Assembler& out = f_.out;
  const ResourceInfo& info = f_.kernel.resource(inst);
  const Id u32 = out.type(Type::I32);
  const Type type = inst.results[0]->type;
  const uint32_t perWord = 4 / byteSize(type);
  const uint32_t partBits = std::countr_zero(perWord);
  Words scalars;
  for (uint32_t i = 0; i < inst.results.size(); ++i) {
    const Id index = indexInView(inst, byteSize(type), i);
    const auto field = [&](uint32_t first, uint32_t bits) {
      return out.value(spv::OpBitFieldUExtract, u32, {index, out.u32(first), out.u32(bits)});
    };
    const bool rows = isUniformBuffer(info);
    const Words path = rows ? Words{out.u32(0), field(partBits + 2, 30 - partBits), field(partBits, 2)}
                            : Words{out.u32(0), field(partBits, 32 - partBits)};
    const Id variable = view(inst.object, ScalarType::UInt32, rows ? 4 : 1);
    const Id pointer = f_.chain(variable, inst.object, inst.arrayIndex(), out.pointer(storageOf(info), u32), path);
    const Id parts = out.value(spv::OpBitcast, out.type(type, perWord), {out.value(spv::OpLoad, u32, {pointer})});
    scalars.push_back(out.value(spv::OpVectorExtractDynamic, out.type(type), {parts, field(0, partBits)}));
  }
  return scalars;
}

void Buffers::emitStore(const ir::Inst& inst) {
  Assembler& out = f_.out;
  const Type type = inst.data().front()->type;
  const Words values = f_.idsOf(inst.data());
  const auto count = static_cast<uint32_t>(values.size());
  if (const auto pieces = typedPieces(inst, type, count); !pieces.empty()) return store(pieces, values, type);
  if (byteSize(type) != 8) return store(viewPieces(inst, unitOf(byteSize(type)), count), values, type);
  Words words;
  for (const Id value : values) {
    const Id pair = out.value(spv::OpBitcast, out.type(Type::I32, 2), {value});
    for (const Id word : split(out, pair, out.type(Type::I32), 2)) words.push_back(word);
  }
  store(viewPieces(inst, ScalarType::UInt32, 2 * count), words, Type::I32);
}

void Buffers::emitAtomic(const ir::Inst& inst) {
  const Type type = inst.result()->type;
  if (type == Type::I16) return exchangeHalf(inst);
  std::vector<Piece> pieces = typedPieces(inst, type, 1);
  if (pieces.empty() || ir::typeOf(pieces[0].pointer.scalar) != type) pieces = viewPieces(inst, scalarOf(type), 1);
  f_.emitAtomic(inst, pieces[0].pointer, spv::ScopeDevice);
}

void Buffers::exchangeHalf(const ir::Inst& inst) {
  Assembler& out = f_.out;
  const Id u32 = out.type(Type::I32);
  const Id index = indexInView(inst, 2, 0);
  const Id which = out.value(spv::OpBitwiseAnd, u32, {index, out.u32(1)});
  const Id word = out.value(spv::OpShiftRightLogical, u32, {index, out.u32(1)});
  const Id pointer = f_.chain(view(inst.object, ScalarType::UInt32, 1), inst.object, inst.arrayIndex(),
                              out.pointer(storageOf(f_.kernel.resource(inst)), u32), {out.u32(0), word});
  exchangeHalfOfWord(f_, inst, pointer, which);
}

/// It also fails if only the other half has changed meanwhile. It then gives anything but the comparand, and
/// lowerAtomics' loop tries again.
void exchangeHalfOfWord(Function& function, const ir::Inst& inst, Id pointer, Id which) {
  Assembler& out = function.out;
  const Id u32 = out.type(Type::I32);
  const Id u16 = out.type(Type::I16);
  const Id halves = out.type(Type::I16, 2);
  const Id scope = out.u32(spv::ScopeDevice);
  const Id relaxed = out.u32(spv::MemorySemanticsMaskNone);
  const Id seen = out.value(spv::OpBitcast, halves, {out.value(spv::OpAtomicLoad, u32, {pointer, scope, relaxed})});
  const auto wordWith = [&](Id half) {
    return out.value(spv::OpBitcast, u32, {out.value(spv::OpVectorInsertDynamic, halves, {seen, half, which})});
  };
  const Id comparand = function.id(inst.data()[1]);
  const Id expected = wordWith(comparand);
  const Id found = out.value(spv::OpAtomicCompareExchange, u32,
                             {pointer, scope, relaxed, relaxed, wordWith(function.id(inst.data()[0])), expected});
  const Id half = out.value(spv::OpVectorExtractDynamic, u16, {out.value(spv::OpBitcast, halves, {found}), which});
  const Id flag = out.type(Type::Bool);
  const Id failed = out.value(spv::OpINotEqual, flag, {found, expected});
  const Id looksDone = out.value(spv::OpIEqual, flag, {half, comparand});
  const Id misleads = out.value(spv::OpLogicalAnd, flag, {failed, looksDone});
  function.define(inst.result(), out.value(spv::OpSelect, u16, {misleads, out.value(spv::OpNot, u16, {half}), half}));
}

Id Buffers::emitSize(const ir::Inst& inst) {
  Assembler& out = f_.out;
  const ResourceInfo& info = f_.kernel.resource(inst);
  if (isConstants(info)) return out.u32(constantBytes(info));
  if (isStructured(info) && info.element.size == 0) return out.u32(0);

  const bool hasType = buffers_[inst.object].type.has_value();
  const ScalarType unit =
      unitOf(isStructured(info) ? std::gcd(info.element.size, 4U) : buffers_[inst.object].narrowestAccess);
  const Id variable = hasType ? typed(inst.object) : view(inst.object, unit, 1);
  const Id block = f_.chain(variable, inst.object, inst.arrayIndex(), blockPointers_[variable], {});
  const Id u32 = out.type(Type::I32);
  const Id length = out.value(spv::OpArrayLength, u32, {block, 0});
  if (hasType) return length;
  if (!isStructured(info)) return out.value(spv::OpIMul, u32, {length, out.u32(sizeOf(unit))});
  return out.value(spv::OpUDiv, u32, {length, out.u32(info.element.size / sizeOf(unit))});
}

Id Buffers::emitCount(const ir::Inst& inst) {
  Assembler& out = f_.out;
  const Id u32 = out.type(Type::I32);
  const ResourceInfo& info = f_.kernel.resource(inst);
  Id& counter = buffers_[inst.object].counter;
  if (counter == 0) {
    // Reflection finds a counter through its buffer, which may have no other use.
    const Id buffer = keep(inst.object);
    const Id block = out.distinctType(spv::OpTypeStruct, {u32});
    markAsBlock(info, block);
    out.decorateMember(block, 0, spv::DecorationOffset, {0});
    out.nameMember(block, 0, "counter");
    counter = f_.declareCounter(inst.object, storageOf(info), block, buffer);
  }
  const Id pointer = f_.chain(counter, inst.object, inst.arrayIndex(), out.pointer(storageOf(info), u32), {out.u32(0)});
  const Id step = out.u32(inst.op == Op::Increment ? 1 : UINT32_MAX);
  const Id old = out.value(spv::OpAtomicIAdd, u32,
                           {pointer, out.u32(spv::ScopeDevice), out.u32(spv::MemorySemanticsMaskNone), step});
  return inst.op == Op::Increment ? old : out.value(spv::OpIAdd, u32, {old, step});
}

void Buffers::emit(const ir::Inst& inst) {
  switch (inst.op) {
    case Op::BufferLoad: return f_.define(inst.results, emitLoad(inst));
    case Op::BufferStore: return emitStore(inst);
    case Op::BufferAtomic: return emitAtomic(inst);
    case Op::BufferSize: return f_.define(inst.result(), emitSize(inst));
    default: return f_.define(inst.result(), emitCount(inst));
  }
}

void Buffers::finish() {
  const bool hasAddresses = f_.out.capabilities().contains(spv::CapabilityPhysicalStorageBufferAddresses);
  for (size_t resource = 0; resource < buffers_.size(); ++resource) {
    Words variables;
    if (buffers_[resource].typed != 0) variables.push_back(buffers_[resource].typed);
    for (const auto& [key, variable] : buffers_[resource].views) variables.push_back(variable);
    const ResourceInfo& info = f_.kernel.entry.resources[resource];
    const bool sharedWithOthers = (f_.options.resourcesMayAlias || hasAddresses) && !isConstants(info);
    if (!sharedWithOthers && (variables.size() < 2 || !info.writable)) continue;
    for (const Id variable : variables) f_.out.decorate(variable, spv::DecorationAliased);
  }
}

}  // namespace wavelane::spirv
