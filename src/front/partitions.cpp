#include "front/partitions.h"

#include "ir/math.h"

namespace wavelane::front {

using ir::Op;
using ir::Value;
using ir::Values;

Values forEachPartition(ir::Builder& b, const Values& key, const std::vector<ir::Type>& results,
                        const std::function<Values(Value* chosen)>& body) {
  Values initial;
  for (const ir::Type type : results) initial.push_back(b.constant(type, 0));
  initial.push_back(b.boolean(true));
  const auto round = [&](ir::Inst* loop) {
    Value* waiting = loop->parameters.back();
    Values kept(loop->parameters.begin(), loop->parameters.end() - 1);
    Value* leader = b(Op::WaveReduce, b(Op::Select, waiting, b(Op::WaveLane), b.u32(~0U)));
    leader->def->combine = ir::Combine::UMin;
    b.exitIf(b(Op::IEq, leader, b.u32(~0U)), loop, kept);
    Value* chosen = waiting;
    for (Value* part : key) {
      part = b.convert(Op::Bitcast, ir::math::integerOf(part->type), part);
      chosen = b(Op::And, chosen, b(Op::IEq, part, b(Op::WaveRead, part, leader)));
    }
    const Values made = body(chosen);
    for (size_t i = 0; i < kept.size(); ++i) kept[i] = b(Op::Select, chosen, made[i], kept[i]);
    kept.push_back(b(Op::Xor, waiting, chosen));
    return kept;
  };
  return b.loop(std::move(initial), round)->results;
}

}  // namespace wavelane::front
