// Large constant tables.
//
// SPIR-V can hold a table only as a private array with an initialiser. A driver may turn that into one store for each
// scalar, in every thread; lavapipe 22.3 does, and takes a time to compile them that grows as the square of an array's
// length: 3 s for 512 scalars, and minutes for 4,096. So for the `gpu` device the tables move to a buffer. A
// portable module cannot add a binding. There, small integers share words, and what is still long is cut into pieces.
//
// These passes follow guardAccesses, so every index is in range.
#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "back/spirv/lower/lowering.h"
#include "ir/expr.h"
#include "ir/math.h"
#include "support/rounding.h"

namespace wavelane::spirv {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;
using ir::Value;
using ir::Values;

/// A table of more scalars than this is cut. A branch then picks the piece, which costs a GPU some time.
constexpr size_t kMaxWholeScalars = 512;
constexpr uint32_t kMaxPieces = 64;

/// The tables that the kernel loads from, by their places among its variables.
std::set<uint32_t> tablesOf(const ir::Kernel& kernel) {
  std::set<uint32_t> tables;
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    if (inst.op == Op::Load && kernel.variables[inst.object].space == ir::Space::Constant) tables.insert(inst.object);
  });
  return tables;
}

/// Replaces each load of a table for which `plan` gives a plan, which it asks for once. `plan` may add variables.
template <class Plan>
void replaceLoads(ir::Kernel& kernel, const std::function<std::optional<Plan>(ir::Variable)>& plan,
                  const std::function<Values(ir::Builder&, const ir::Inst&, const Plan&)>& load) {
  std::map<uint32_t, Plan> plans;
  for (const uint32_t table : tablesOf(kernel)) {
    if (std::optional<Plan> made = plan(kernel.variables[table])) plans.emplace(table, std::move(*made));
  }
  if (plans.empty()) return;
  passes::expandEach(
      kernel, [&](const ir::Inst& inst) { return inst.op == Op::Load && plans.contains(inst.object); },
      [&](ir::Builder& b, const ir::Inst& inst) { return load(b, inst, plans.at(inst.object)); });
}

/// The place of a load's result among all of its table's scalars.
Expr scalarIndex(ir::Builder& b, const ir::Inst& load, uint32_t result) {
  const uint32_t components = b.kernel().variables[load.object].components;
  return Expr(b, load.element()) * components + (load.component() + result);
}

/// In the buffer a scalar takes at least a word, so that no driver needs narrower storage.
uint32_t wordsFor(Type type) { return bitWidth(type) == 64 ? 2 : 1; }

Value* fromWord(ir::Builder& b, Value* word, Type type) {
  if (type == Type::Bool) return b(Op::INe, word, b.u32(0));
  return b.convert(Op::Bitcast, type, b.convert(Op::ITrunc, ir::math::integerOf(type), word));
}

Values loadFromBuffer(ir::Builder& b, const ir::Inst& load, uint32_t resource, uint32_t firstWord) {
  const Type type = load.results[0]->type;
  const bool narrow = bitWidth(type) < 32;
  const Expr offset = (scalarIndex(b, load, 0) * wordsFor(type) + firstWord) * 4;
  ir::Inst* loaded = b.emit(Op::BufferLoad, {b.u32(0), b.u32(0), offset.value()},
                            std::vector(load.results.size(), narrow ? Type::I32 : type));
  loaded->object = resource;
  Values scalars;
  for (Value* value : loaded->results) scalars.push_back(narrow ? fromWord(b, value, type) : value);
  return scalars;
}

/// Each scalar is kept as its distance from the least, in so many bits.
struct Packed {
  uint32_t words = 0;  ///< The variable.
  uint32_t bits = 0;
  uint32_t least = 0;
};

std::optional<Packed> pack(ir::Kernel& kernel, const ir::Variable& table) {
  if (table.type() != Type::I32 || table.contents.size() <= kMaxSmallTableScalars) return std::nullopt;
  const auto [least, most] =
      std::ranges::minmax(table.contents, {}, [](uint64_t bits) { return static_cast<int32_t>(bits); });
  const auto span = static_cast<uint32_t>(most - least);
  const uint32_t bits = std::bit_ceil(static_cast<uint32_t>(std::bit_width(span)));
  if (bits == 32) return std::nullopt;
  std::vector<uint64_t> words(divideUp(table.contents.size() * bits, size_t{32}));
  for (size_t i = 0; i < table.contents.size(); ++i) {
    words[i * bits / 32] |= static_cast<uint32_t>(table.contents[i] - least) << (i * bits % 32);
  }
  const auto count = static_cast<uint32_t>(words.size());
  const uint32_t variable = ir::Builder(kernel).addVariable(
      {.name = table.name, .space = ir::Space::Constant, .dimensions = {count}, .contents = std::move(words)});
  return Packed{variable, bits, static_cast<uint32_t>(least)};
}

Values loadPacked(ir::Builder& b, const ir::Inst& load, const Packed& packed) {
  Values scalars;
  for (uint32_t i = 0; i < load.results.size(); ++i) {
    const Expr firstBit = scalarIndex(b, load, i) * packed.bits;
    const Expr word(b, b.load(packed.words, (firstBit >> 5).value())[0]);
    scalars.push_back((((word >> (firstBit & 31)) & ((1U << packed.bits) - 1)) + packed.least).value());
  }
  return scalars;
}

struct Pieces {
  std::vector<uint32_t> variables;
  uint32_t length = 0;  ///< The elements in each but the last.
};

std::optional<Pieces> cut(ir::Kernel& kernel, const ir::Variable& table) {
  if (table.contents.size() <= kMaxWholeScalars) return std::nullopt;
  const uint32_t small = std::max(kMaxSmallTableScalars / table.components, 1U);
  Pieces pieces{.length = std::max(small, divideUp(table.count(), kMaxPieces))};
  for (uint32_t first = 0; first < table.count(); first += pieces.length) {
    const uint32_t count = std::min(pieces.length, table.count() - first);
    const auto scalars =
        std::span(table.contents).subspan(size_t{first} * table.components, size_t{count} * table.components);
    pieces.variables.push_back(ir::Builder(kernel).addVariable({.name = table.name,
                                                                .space = ir::Space::Constant,
                                                                .scalar = table.scalar,
                                                                .components = table.components,
                                                                .dimensions = {count},
                                                                .contents = {scalars.begin(), scalars.end()}}));
  }
  return pieces;
}

/// A binary search among the pieces from `first` up to `end`.
Values loadFromPieces(ir::Builder& b, const ir::Inst& load, const Pieces& pieces, uint32_t first, uint32_t end) {
  const Expr element(b, load.element());
  if (end - first == 1) {
    return b.load(pieces.variables[first], (element - first * pieces.length).value(), load.component(),
                  load.results.size());
  }
  const uint32_t middle = (first + end) / 2;
  return onlyIf(
      b, (element < middle * pieces.length).value(), [&] { return loadFromPieces(b, load, pieces, first, middle); },
      [&] { return loadFromPieces(b, load, pieces, middle, end); });
}

}  // namespace

std::vector<uint32_t> moveTablesToBuffer(ir::Kernel& kernel) {
  // Many small tables are as slow to compile as a large one, and an array of structs is a table for each member.
  size_t scalars = 0;
  for (const uint32_t table : tablesOf(kernel)) scalars += kernel.variables[table].contents.size();
  if (scalars <= kMaxSmallTableScalars) return {};

  std::vector<uint32_t> words;
  const auto append = [&](const ir::Variable& table) {
    // Each starts on 16 bytes, which lets its vectors be loaded whole.
    words.resize(roundUp(words.size(), size_t{4}));
    const auto first = static_cast<uint32_t>(words.size());
    for (const uint64_t bits : table.contents) {
      words.push_back(static_cast<uint32_t>(bits));
      if (wordsFor(table.type()) == 2) words.push_back(static_cast<uint32_t>(bits >> 32));
    }
    return first;
  };
  const auto resource = static_cast<uint32_t>(kernel.entry.resources.size());
  replaceLoads<uint32_t>(kernel, append, [&](ir::Builder& b, const ir::Inst& load, uint32_t firstWord) {
    return loadFromBuffer(b, load, resource, firstWord);
  });
  kernel.entry.resources.push_back({.name = "tables", .kind = ResourceKind::RawBuffer, .element = {.size = 4}});
  return words;
}

void shortenTables(ir::Kernel& kernel) {
  replaceLoads<Packed>(kernel, [&](const ir::Variable& table) { return pack(kernel, table); }, loadPacked);
  replaceLoads<Pieces>(
      kernel, [&](const ir::Variable& table) { return cut(kernel, table); },
      [](ir::Builder& b, const ir::Inst& load, const Pieces& pieces) {
        return loadFromPieces(b, load, pieces, 0, pieces.variables.size());
      });
}

}  // namespace wavelane::spirv
