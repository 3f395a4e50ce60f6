#include "back/interp/machine/machine.h"
#include "back/interp/steps/steps.h"
#include "ir/evaluate.h"

namespace wavelane::interp {
namespace {

using ir::Op;

/// One instruction, for the active lanes of one wave.
struct Wave {
  Strand& strand;
  const Site& site;
  Lanes lanes;

  uint64_t value(uint32_t lane) const { return strand.read(site.operands.front(), lane); }
  Taint taint(uint32_t lane) const { return strand.taintOf(strand[site.operands.front().low], lane); }
  Taint anyTaint() const {
    if (strand[site.operands.front().low].taint == 0) return 0;
    const auto found = std::ranges::find_if(lanes, [&](uint32_t lane) { return taint(lane) != 0; });
    return found != lanes.end() ? taint(*found) : 0;
  }

  void give(uint32_t lane, uint64_t bits, Taint why, size_t result = 0) const {
    strand.write(site.results[result], lane, bits);
    strand.setTaint(strand[site.results[result].low], lane, why);
  }
  void giveAll(uint64_t bits, Taint why, size_t result = 0) const {
    Register& out = strand[site.results[result].low];
    uint32_t* low = out.lanes;
    uint32_t* high = strand[site.results[result].high].lanes;
    for (uint32_t lane : lanes) {
      low[lane] = static_cast<uint32_t>(bits);
      high[lane] = static_cast<uint32_t>(bits >> 32);
    }
    if (why == out.taint) return;
    for (uint32_t lane : lanes) strand.setTaint(out, lane, why);
  }

  void ballot(uint32_t size) const {
    std::array<uint32_t, 4> words{};
    for (uint32_t lane : lanes)
      words[(lane & (size - 1)) / 32] |= static_cast<uint32_t>(value(lane)) << (lane & (size - 1)) % 32;
    for (size_t i = 0; i < words.size(); ++i) giveAll(words[i], i * 32 < size ? anyTaint() : 0, i);
  }

  /// The usual read: in a full wave, of 32 bits or fewer, and with nothing undefined. Returns whether it was one.
  bool readPlainly(uint32_t size) const {
    const Register index = strand[site.operand(ir::Role::Lane).low];
    const Register source = strand[site.operands.front().low];
    if (lanes.size() != size || (index.taint | source.taint) != 0 || site.results[0].high != Program::kDiscard)
      return false;
    const uint32_t first = lanes[0];
    uint32_t* out = strand[site.results[0].low].lanes;
    uint32_t allIndices = 0;
    for (uint32_t lane = first; lane < first + size; ++lane) {
      allIndices |= index[lane];
      out[lane] = source[first + (index[lane] & (size - 1))];
    }
    return allIndices < size;
  }

  void read(uint32_t size) const {
    if (readPlainly(size)) return;
    const Register& index = strand[site.operand(ir::Role::Lane).low];
    for (uint32_t lane : lanes) {
      const uint32_t source = (lane & -size) | (index[lane] & (size - 1));
      const Taint ofIndex = strand.taintOf(index, lane);
      const bool active = strand.active.has(source);
      Taint why = active ? taint(source) : taintAt(site.origin, index[lane]);
      if (index[lane] >= size) why = taintAt(site.pastWave, index[lane]);
      if (ofIndex != 0) why = ofIndex;
      give(lane, active ? value(source) : 0, why);
    }
  }

  void reduce() const {
    const Register low = strand[site.operands.front().low];
    const Register high = strand[site.operands.front().high];
    uint64_t total = value(lanes[0]);
    for (uint32_t lane : lanes.subspan(1)) total = site.meaning(total, low[lane] | uint64_t{high[lane]} << 32, 0);
    giveAll(total, anyTaint());
  }

  void reduceClusters(uint32_t size) const {
    for (Lanes rest = lanes; !rest.empty();) {
      const auto count = std::ranges::count_if(rest, [&](uint32_t lane) { return (lane ^ rest[0]) < size; });
      Wave{strand, site, rest.first(count)}.reduce();
      rest = rest.subspan(count);
    }
  }

  void prefix() const {
    uint64_t total = ir::identityBits(site.inst->combine, site.inst->result()->type);
    Taint why = 0;
    for (uint32_t lane : lanes) {
      give(lane, total, why);
      total = site.meaning(total, value(lane), 0);
      if (why == 0) why = taint(lane);
    }
  }
};

/// A GPU need not hold the quads of a wave together for a read that stays within each of them.
Meeting meetingAt(Strand& strand, const Site& site) {
  if (site.inst->op != Op::WaveRead) return Meeting::Wave;
  const uint32_t size = strand.group.program.waveSize;
  const Register& index = strand[site.operand(ir::Role::Lane).low];
  const auto staysInQuad = [&](uint32_t lane) { return ((index[lane] ^ lane) & (size - 1)) < kQuadLanes; };
  return std::ranges::all_of(strand.lanes(), staysInQuad) ? Meeting::Quad : Meeting::Wave;
}

}  // namespace

const Step* waveOperation(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  const uint32_t size = strand.group.program.waveSize;
  strand.group.order.meetInWaves(strand.active, meetingAt(strand, site));
  for (const Slot result : site.results) strand.overwrite(result);
  strand.forEachWave([&](Lanes lanes) {
    const Wave wave{strand, site, lanes};
    switch (site.inst->op) {
      case Op::WaveBallot: wave.ballot(size); break;
      case Op::WaveFirst: wave.giveAll(wave.value(wave.lanes[0]), wave.taint(wave.lanes[0])); break;
      case Op::WaveRead: wave.read(size); break;
      case Op::WaveReduce: wave.reduce(); break;
      case Op::WaveCluster: wave.reduceClusters(site.inst->clusterSize()); break;
      default: wave.prefix();
    }
  });
  return step + 1;
}

}  // namespace wavelane::interp
