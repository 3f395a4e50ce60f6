// What a run prints: the shader's own messages, watched elements, and the trace of one thread.
#include <fmt/core.h>

#include "back/interp/machine/machine.h"
#include "back/interp/report/naming.h"
#include "back/interp/steps/steps.h"

namespace wavelane::interp {
namespace {

std::string placeOf(const Position& at) { return at.file != nullptr ? fmt::format("{}:{}", at.name, at.line) : "?"; }

std::string describeAccess(Strand& strand, const Site& site, uint32_t lane) {
  const ir::Kernel& kernel = strand.group.program.kernel;
  const ir::Inst& inst = *site.inst;
  const Address address = strand.addressOf(site, lane);
  const auto format = [&](Slot slot) {
    const uint64_t bits = strand.read(slot, lane) & allBits(dataOf(inst)[0]->type);
    const Taint taint = strand.taintOf(strand[slot.low], lane);
    const bool undefined = taint != 0 && strand.group.program.originOf(taint).cause != Origin::Cause::Nan;
    return undefined ? "undefined" : formatValue(kernel, inst, address, bits);
  };
  const std::span<const Slot> operands = std::span(site.operands).subspan(addressOperands(inst.op));
  const std::span<const Slot> data = site.results.empty() ? operands : site.results;
  std::string values;
  for (const Slot slot : data) values += (values.empty() ? "" : ", ") + format(slot);
  if (data.size() > 1) values = "(" + values + ")";
  const std::string element = nameElement(kernel, inst, address);
  if (has(inst.op, ir::kAtomic))
    return fmt::format("updates {} with {}, and finds {}", element, format(operands[0]), values);
  return fmt::format("{} {} = {}", site.results.empty() ? "writes" : "reads", element, values);
}

std::string describeBranch(Strand& strand, const Site& site, uint32_t lane) {
  const bool holds = strand[site.operand(ir::Role::Condition).low][lane] != 0;
  // A loop's test may have been negated, so its outcome is told by where it leads.
  for (const bool arm : {true, false}) {
    const ir::Inst& first = *site.inst->regions[arm ? 0 : 1].front();
    if (first.op == ir::Op::Break && first.target->op == ir::Op::Loop)
      return holds == arm ? "the loop ends" : "the loop goes on";
  }
  return holds ? "the condition is true" : "the condition is false";
}

void watch(Strand& strand, const Site& site) {
  Group& group = strand.group;
  const ir::Kernel& kernel = group.program.kernel;
  const bool raw = has(site.inst->op, ir::kResource) && kernel.resource(*site.inst).kind == ResourceKind::RawBuffer;
  for (uint32_t lane : strand.lanes()) {
    const std::vector<uint32_t> indices = indicesOf(kernel, *site.inst, strand.addressOf(site, lane));
    const auto matches = [&](const std::vector<uint32_t>& wanted) {
      if (wanted.size() > indices.size()) return false;
      for (size_t i = 0; i < wanted.size(); ++i) {
        // A raw buffer's last index is a byte address, and any byte of the access matches.
        const uint32_t extent = raw && i + 1 == indices.size() ? accessBytes(*site.inst) : 1;
        if (wanted[i] - indices[i] >= extent) return false;
      }
      return true;
    };
    if (std::ranges::none_of(site.watched, matches) || !group.log.watched.hasRoom()) continue;
    group.log.watched.add(
        group.index,
        fmt::format("{}: {} {}\n", placeOf(kernel.sources->position(site.inst->location)),
                    debug::nameThread(kernel.entry.groupSize, group.id, lane), describeAccess(strand, site, lane)));
  }
}

void trace(Strand& strand, const Site& site, Size3 thread) {
  Group& group = strand.group;
  const ir::Kernel& kernel = group.program.kernel;
  uint32_t lane = 0;
  for (size_t axis = 3; axis-- > 0;) {
    const uint32_t size = kernel.entry.groupSize[axis];
    if (thread[axis] / size != group.id[axis]) return;
    lane = lane * size + thread[axis] % size;
  }
  if (!strand.active.has(lane) || !group.log.traced.hasRoom()) return;
  const Position at = kernel.sources->position(site.inst->location);
  std::string text;
  if (group.tracedLine != at.lineText.data()) {
    group.tracedLine = at.lineText.data();
    text = fmt::format("{}: {}\n", placeOf(at),
                       at.lineText.substr(std::min(at.lineText.find_first_not_of(" \t"), at.lineText.size())));
  }
  const bool isBranch = site.inst->op == ir::Op::If;
  text += fmt::format("    {}\n", isBranch ? describeBranch(strand, site, lane) : describeAccess(strand, site, lane));
  group.log.traced.add(group.index, std::move(text));
}

}  // namespace

const Step* printMessage(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  Group& group = strand.group;
  auto& journal = site.inst->op == ir::Op::Print ? group.log.prints : group.log.assertions;
  for (uint32_t lane : strand.lanes()) {
    if (!journal.hasRoom()) break;
    debug::Record record{site.message, group.id, lane};
    for (const Slot operand : site.operands) record.arguments.push_back(strand.read(operand, lane));
    journal.add(group.index, std::move(record));
  }
  return step + 1;
}

const Step* observe(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  const Program& program = strand.group.program;
  if (!site.watched.empty()) watch(strand, site);
  if (program.check.trace && (site.inst->op == ir::Op::If || isTraced(program.kernel, *site.inst)))
    trace(strand, site, *program.check.trace);
  return step + 1;
}

}  // namespace wavelane::interp
