// The buffer is words: how many words of records were claimed, what found no room, then the records.
// A record is its message's number plus one, the group's id, the thread's index, and two words for each argument.
#include <algorithm>
#include <cstring>
#include <utility>

#include "back/debug/debug_output.h"
#include "ir/builder.h"
#include "ir/math.h"
#include "passes/rewrite.h"
#include "support/diagnostics.h"

namespace wavelane::debug {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

constexpr uint32_t kHeaderWords = 2;
constexpr uint32_t kRoomWords = kBufferBytes / 4 - kHeaderWords;
constexpr uint32_t kFixedWords = 5;
/// In the header: a Print found no room, or else the assertion whose message's number is added did.
constexpr uint32_t kLostPrint = 1;
constexpr uint32_t kLostAssertion = 2;
/// A record starts no later than this, so one that starts also fits. Longer records than the rest are refused.
constexpr uint32_t kLastStart = kRoomWords - 4096;

uint32_t recordWords(const Message& message) {
  return kFixedWords + 2 * static_cast<uint32_t>(message.arguments.size());
}

class Lowering {
 public:
  Lowering(ir::Kernel& kernel, Output& output) : kernel_(kernel), output_(output) {}

  void lower() {
    const auto reports = [](const ir::Inst& inst) { return inst.op == Op::Print || inst.op == Op::AssertFailed; };
    passes::expandEach(kernel_, reports, [&](ir::Builder& b, const ir::Inst& inst) {
      const uint32_t message = output_.catalog.add(kernel_, inst);
      appendRecord(b, recordOf(b, inst, message), inst.op == Op::Print ? kLostPrint : kLostAssertion + message);
      return ir::Values{};
    });
  }

 private:
  static ir::Values recordOf(ir::Builder& b, const ir::Inst& inst, uint32_t message) {
    ir::Values words = {b.u32(message + 1), b.id(Op::GroupId, 0), b.id(Op::GroupId, 1), b.id(Op::GroupId, 2),
                        b.emit(Op::LocalIndex, {}, {Type::I32})->result()};
    for (Value* argument : inst.operands) {
      const unsigned width = bitWidth(argument->type);
      Value* bits = width == 1 ? b(Op::Select, argument, b.u32(1), b.u32(0))
                               : b.convert(Op::Bitcast, ir::math::integerOf(argument->type), argument);
      words.push_back(b.convert(width == 64 ? Op::ITrunc : Op::ZExt, Type::I32, bits));
      words.push_back(width == 64 ? b.convert(Op::ITrunc, Type::I32, b(Op::LShr, bits, b.constant(Type::I64, 32)))
                                  : b.u32(0));
    }
    if (words.size() > kRoomWords - kLastStart) throw InputError("a printf has too many arguments");
    return words;
  }

  void appendRecord(ir::Builder& b, const ir::Values& words, uint32_t ifLost) {
    Value* start = atomic(b, ir::Combine::Add, 0, static_cast<uint32_t>(words.size()));
    const auto write = [&](ir::Inst*) {
      Value* first = b(Op::IMul, start, b.u32(4));
      for (uint32_t i = 0; i < words.size(); ++i) {
        Value* offset = b(Op::IAdd, first, b.u32(4 * (kHeaderWords + i)));
        b.emit(Op::BufferStore, {b.u32(0), b.u32(0), offset, words[i]})->object = output_.resource;
      }
      return ir::Values{};
    };
    // Holding the count down keeps it from wrapping, however much is printed.
    const auto overflow = [&](ir::Inst*) {
      atomic(b, ir::Combine::UMin, 0, kLastStart + 1);
      atomic(b, ir::Combine::UMax, 4, ifLost);
      return ir::Values{};
    };
    b.branch(b(Op::ULe, start, b.u32(kLastStart)), write, overflow);
  }

  Value* atomic(ir::Builder& b, ir::Combine combine, uint32_t offset, uint32_t operand) const {
    ir::Inst* inst = b.emit(Op::BufferAtomic, {b.u32(0), b.u32(0), b.u32(offset), b.u32(operand)}, {Type::I32});
    inst->object = output_.resource;
    inst->combine = combine;
    return inst->result();
  }

  ir::Kernel& kernel_;
  Output& output_;
};

}  // namespace

std::optional<Output> lowerDebugOutput(ir::Kernel& kernel) {
  Output output{static_cast<uint32_t>(kernel.entry.resources.size()), Catalog(kernel)};
  Lowering(kernel, output).lower();
  if (output.catalog.messages.empty()) return std::nullopt;
  ResourceInfo buffer{.name = "$DebugOutput", .kind = ResourceKind::RawBuffer, .used = true, .writable = true};
  for (const ResourceInfo& other : kernel.entry.resources) buffer.space = std::max(buffer.space, other.space + 1);
  kernel.entry.resources.push_back(std::move(buffer));
  return output;
}

size_t usedBytes(std::span<const std::byte> start) {
  uint32_t claimed = 0;
  std::memcpy(&claimed, start.data(), sizeof claimed);
  if (claimed == 0) return 0;
  return claimed > kLastStart ? kBufferBytes : 4 * size_t{kHeaderWords + claimed};
}

Report Output::decode(std::span<const std::byte> buffer) const {
  const auto word = [&](size_t index) {
    uint32_t value = 0;
    if (4 * index + 4 <= buffer.size()) std::memcpy(&value, &buffer[4 * index], 4);
    return value;
  };
  std::vector<Record> records;
  const size_t end = kHeaderWords + std::min(word(0), kLastStart + 1);
  // A cancelled dispatch may leave a record unwritten.
  for (size_t at = kHeaderWords; at < end && word(at) - 1 < catalog.messages.size();) {
    Record record{word(at) - 1, {word(at + 1), word(at + 2), word(at + 3)}, word(at + 4)};
    const size_t next = at + recordWords(catalog.messages[record.message]);
    for (at += kFixedWords; at < next; at += 2) record.arguments.push_back(word(at) | uint64_t{word(at + 1)} << 32);
    records.push_back(std::move(record));
  }
  Report report = catalog.report(records, word(1) == 0);
  if (const uint32_t lost = word(1) - kLostAssertion; lost < catalog.messages.size() && report.findings.empty()) {
    report.findings.push_back({describe(*catalog.sources, Severity::Error, catalog.messages[lost].location,
                                        "assertion failed; printf left no room to say in which thread"),
                               FindingKind::Assert});
  }
  return report;
}

}  // namespace wavelane::debug
