// An access past its buffer gives 0 and writes nothing. So a store or an atomic may as well be skipped, and a load may
// read any address if its result is then replaced: it checks its own range, and only the checker would see it race.
#include "passes/predicate_accesses.h"

#include "ir/buffer_range.h"
#include "passes/rewrite.h"

namespace wavelane::passes {
namespace {

using namespace ir;

bool choosesToMiss(const Inst& inst) {
  if (inst.op != Op::BufferLoad && inst.op != Op::BufferStore && inst.op != Op::BufferAtomic) return false;
  const Value* offset = inst.offset();
  return isFrom(offset, Op::Select) && offset->def->ifFalse()->is(kPastAnyBuffer);
}

Values predicate(Builder& b, const Inst& inst) {
  const Inst& choice = *inst.offset()->def;
  Value* condition = choice.condition();
  const auto access = [&](Inst* /*construct*/) {
    Inst* copy = Cloner(b.kernel()).clone(inst);
    copy->setOperand(Role::Offset, choice.ifTrue());
    b.append(copy);
    return copy->results;
  };
  Values zeros;
  for (const Value* result : inst.results) zeros.push_back(b.constant(result->type, 0));
  if (inst.op != Op::BufferLoad) return b.branch(condition, access, [&](Inst*) { return zeros; })->results;
  Values results = access(nullptr);
  for (size_t i = 0; i < results.size(); ++i) results[i] = b(Op::Select, condition, results[i], zeros[i]);
  return results;
}

}  // namespace

bool predicateAccesses(Kernel& kernel) { return expandEach(kernel, choosesToMiss, predicate); }

}  // namespace wavelane::passes
