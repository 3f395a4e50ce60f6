#include <fmt/core.h>

#include <set>

#include "back/cpu/compile/compiler.h"
#include "back/cpu/compile/machine_code.h"
#include "back/cpu/cpu.h"
#include "back/cpu/wave/queries.h"
#include "back/cpu/wave/split_stages.h"
#include "support/diagnostics.h"

namespace wavelane::cpu {
namespace {

using ir::Inst;
using ir::Op;

// Listings show the code for a wide dispatch of whole packs.
constexpr uint32_t kTypicalGroups = 55440 * 64;

std::string describeAccess(const ir::Kernel& kernel, const Inst& inst, Remark remark) {
  const std::string& name =
      has(inst.op, ir::kVariable) ? kernel.variables[inst.object].name : kernel.resource(inst).name;
  const char* slowWay = has(inst.op, ir::kAtomic) ? "one atomic for each lane"
                        : inst.results.empty()    ? "a scatter"
                                                  : "a gather";
  if (remark == Remark::Scattered)
    return fmt::format("'{}' takes {}: neighbouring threads do not use neighbouring elements", name, slowWay);
  return fmt::format("'{}' takes {} unless a test finds that neighbouring threads use neighbouring elements", name,
                     slowWay);
}

/// Null unless the operation is arithmetic that the target cannot do in whole registers.
const char* whyLaneByLane(const Inst& inst, const Target& target) {
  if (inst.op == Op::Fma && inst.result()->type == ir::Type::F64 && !target.fma)
    return "this fma of doubles calls a function for each lane, as the instruction set has none";
  if (has(inst.op, ir::kDivides) && inst.result()->type == ir::Type::I64)
    return "this 64-bit division is done one lane at a time";
  return nullptr;
}

size_t occurrences(std::string_view text, std::string_view word) {
  size_t count = 0;
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) ++count;
  return count;
}

std::string advise(const WaveForm& form, const Target& target) {
  const ir::Kernel& kernel = form.kernel;
  Report report;
  const std::string assembly = listAssembly(form, target, &report);
  std::set<std::pair<Location, std::string>> notes;
  for (const auto& [inst, remark] : report.remarks)
    notes.emplace(inst->location, describeAccess(kernel, *inst, remark));
  ir::walk(kernel.body(), [&](const Inst& inst) {
    if (inst.op == Op::Poll) notes.emplace(inst.location, "this loop may wait for another wave, so waves take turns");
    if (const char* reason = whyLaneByLane(inst, target); reason != nullptr && form.uniformity.varies(inst.result()))
      notes.emplace(inst.location, reason);
    if (!inst.location || !form.uniformity.diverges(&inst)) return;
    if (inst.op == Op::Loop) notes.emplace(inst.location, "this loop diverges: it runs until its slowest lane is done");
    if (inst.op == Op::If && inst.regions[0].size() + inst.regions[1].size() > 2)
      notes.emplace(inst.location, "this branch diverges: lanes idle through the arm that they do not take");
  });
  for (const ir::Variable& variable : kernel.variables) {
    if (variable.space != ir::Space::Private || !variable.location) continue;
    notes.emplace(variable.location,
                  variable.name.starts_with(kSlotPrefix)
                      ? "a value is spilled to memory to outlive a barrier"
                      : fmt::format("'{}' is in memory, as its index is not constant", variable.name));
  }
  const Layout& layout = form.layout;
  std::string text =
      fmt::format("{}: {} x {} lanes of {}, {} group(s) side by side, {} bytes of scratch, {} register spill(s)\n",
                  kernel.entry.name, layout.parts(), layout.width, target.name, layout.groups,
                  report.code.scratchBytes + report.code.groupSharedBytes, occurrences(assembly, "-byte Spill"));
  for (const auto& [location, note] : notes) {
    if (kernel.sources) text += describe(*kernel.sources, Severity::Note, location, note).text;
  }
  return text;
}

}  // namespace

std::string list(ir::Kernel kernel, const Options& options, Listing listing) {
  const Target& target = hostTarget(options.vectorBits);
  const Compiler compiler(std::move(kernel), target, options.waveSize);
  const WaveForm form = compiler.waveForm({compiler.description().layouts.choose(0, kTypicalGroups), true});
  switch (listing) {
    case Listing::Wave: return print(form);
    case Listing::Llvm: return listLlvm(form, target);
    case Listing::Assembly: return listAssembly(form, target);
    default: return advise(form, target);
  }
}

std::string describeTarget(const Options& options) {
  const Target& target = hostTarget(options.vectorBits);
  return target.processor + ", " + target.name;
}

}  // namespace wavelane::cpu
