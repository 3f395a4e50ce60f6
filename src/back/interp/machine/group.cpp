#include <thread>

#include "back/interp/machine/machine.h"

namespace wavelane::interp {
namespace {

/// The turn usually comes sooner than a sleeping thread would wake.
constexpr int kYieldsBeforeSleep = 64;

void awaitCount(const std::atomic<uint64_t>& count, uint64_t wanted) {
  for (int tries = 0;; ++tries) {
    const uint64_t seen = count.load(std::memory_order_acquire);
    if (seen == wanted) return;
    if (tries < kYieldsBeforeSleep) {
      std::this_thread::yield();
    } else {
      count.wait(seen);
    }
  }
}

GroupVariable makeVariable(const ir::Variable& declared, const VariableLayout& layout, bool wholeElements) {
  GroupVariable variable{.pitch = layout.count + 1, .planesPerComponent = layout.planesPerComponent};
  variable.words.resize(size_t{layout.planes} * variable.pitch);
  if (declared.space == ir::Space::GroupShared) {
    variable.taints.resize(variable.words.size());
    variable.shadow.words.resize(size_t{wholeElements ? 1 : declared.components} * variable.pitch);
    return variable;
  }
  for (size_t word = 0; word < size_t{layout.count} * layout.planes; ++word) {
    const uint64_t bits =
        declared.contents[word / layout.planesPerComponent] >> (word % layout.planesPerComponent * 32);
    variable.words[word % layout.planes * variable.pitch + word / layout.planes] = static_cast<uint32_t>(bits);
  }
  return variable;
}

}  // namespace

Group::Group(Run& owner)
    : run(owner),
      program(owner.program),
      order(program, run.handOffs),
      histories(run.judging ? run.suspects.count() : 0),
      variables(program.variables.size()),
      everyone(Mask::where(program.threads, [](uint32_t) { return true; })) {
  for (uint32_t i = 0; i < variables.size(); ++i) {
    const ir::Variable& declared = program.kernel.variables[i];
    if (declared.space == ir::Space::Private || program.variables[i].count == 0) continue;
    variables[i] = makeVariable(declared, program.variables[i], program.sharing.wholeElements[i]);
    if (declared.space == ir::Space::GroupShared) groupShared.push_back(i);
  }
  strands.push_back(std::make_unique<Strand>(*this));
}

void Group::reset() {
  id = host::groupAt(run.dispatch, index);
  steps = 0;
  abandoned = false;
  hasSplit = false;
  hasTurn = false;
  order.startGroup(run.shadow.startOf(0), run.shadow.startOf(index), run.shadow.startOf(index + 1));
  ownReads.clear();
  for (uint32_t i : groupShared) {
    GroupVariable& variable = variables[i];
    const VariableLayout layout = program.variables[i];
    std::ranges::fill(variable.words, 0);
    for (uint32_t plane = 0; plane < layout.planes; ++plane) {
      Taint* taints = &variable.taints[size_t{plane} * variable.pitch];
      for (uint32_t element = 0; element < layout.count; ++element) taints[element] = taintAt(layout.unset, element);
    }
    variable.taintedWords = size_t{layout.planes} * layout.count;
  }
  strands.resize(1);
  Strand& strand = *strands.front();
  strand.members = everyone;
  for (uint32_t axis = 0; axis < 3; ++axis) strand[Program::kGroupId + axis].fill(id[axis]);
  strand.activate(everyone);
  strand.next = program.steps.data();
  strand.state = Strand::State::Ready;
}

void Group::execute(uint64_t number) {
  index = number;
  reset();
  while (!abandoned) {
    if (!runStrands() && !releaseBarrier()) return;
    if (strands.size() > 1) joinStrands();
  }
}

bool Group::runStrands() {
  bool ran = false;
  // A strand that splits adds to the list.
  for (size_t i = 0; i < strands.size() && !abandoned; ++i) {
    Strand& strand = *strands[i];
    if (strand.state != Strand::State::Ready) continue;
    ran = true;
    for (const Step* step = strand.next; step != nullptr;) step = step->run(strand, step);
  }
  return ran;
}

void Group::joinStrands() {
  Strand* waiting = nullptr;
  for (const std::unique_ptr<Strand>& strand : strands) {
    if (strand->state != Strand::State::AtBarrier) continue;
    if (waiting == nullptr) {
      waiting = strand.get();
    } else if (strand->next == waiting->next) {
      waiting->absorb(*strand);
      strand->state = Strand::State::Ended;
    }
  }
  const auto hasEnded = [](const std::unique_ptr<Strand>& strand) { return strand->state == Strand::State::Ended; };
  // The next group needs one.
  if (!std::ranges::all_of(strands, hasEnded)) std::erase_if(strands, hasEnded);
}

bool Group::releaseBarrier() {
  Strand* first = nullptr;
  for (const std::unique_ptr<Strand>& strand : strands) {
    if (strand->state != Strand::State::AtBarrier) continue;
    if (first == nullptr) first = strand.get();
    strand->state = Strand::State::Ready;
  }
  if (first == nullptr) return false;
  passBarrier(*first, *first->next[-1].site, first->active);
  return true;
}

void Group::passBarrier(Strand& strand, const Site& site, const Mask& arrived) {
  if (arrived.count != program.threads) [[unlikely]] {
    if (Incident* incident = strand.report(Problem::DivergentBarrier, site, arrived.first()))
      incident->arrived = arrived;
  }
  order.meetInGroup(arrived);
  order.acquire(site.inst->barrier);
}

void Group::takeTurn() {
  if (hasTurn) return;
  hasTurn = true;
  if (index == 0) firstTurn = std::chrono::steady_clock::now();
  if (run.ended.load(std::memory_order_acquire) != index) {
    const auto start = std::chrono::steady_clock::now();
    awaitCount(run.ended, index);
    waited += std::chrono::steady_clock::now() - start;
  }
  run.handOffs.startGroup();
}

}  // namespace wavelane::interp
