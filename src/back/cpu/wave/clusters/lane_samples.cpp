#include "back/cpu/wave/clusters/lane_samples.h"

#include <numeric>
#include <utility>

#include "back/cpu/wave/queries.h"
#include "ir/fold.h"

namespace wavelane::cpu {
namespace {

using namespace ir;

constexpr unsigned kMaxDepth = 256;
constexpr int32_t kMaxDistance = 1 << 16;

uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 29;
}

/// If `sum` is `parameter` and other terms, collects those terms.
bool findSteps(const Value* sum, const Value* parameter, std::vector<const Value*>& steps) {
  constexpr size_t kMaxTerms = 8;
  if (sum == parameter) return true;
  if (!isFrom(sum, Op::IAdd) || steps.size() == kMaxTerms) return false;
  for (size_t side = 0; side < 2; ++side) {
    steps.push_back(sum->def->operands[1 - side]);
    if (findSteps(sum->def->operands[side], parameter, steps)) return true;
    steps.pop_back();
  }
  return false;
}

}  // namespace

size_t Clusters::count() const {
  size_t count = 0;
  for (size_t lane = 0; lane < leaders.size(); ++lane) count += leaders[lane] == static_cast<int>(lane) ? 1 : 0;
  return count;
}

int Clusters::span() const { return std::ranges::max(distances) - std::ranges::min(distances); }

bool Clusters::hasStep(int bytes) const {
  for (size_t lane = 0; lane < leaders.size(); ++lane) {
    if (leaders[lane] != 0 || distances[lane] != static_cast<int>(lane) * bytes) return false;
  }
  return true;
}

uint32_t elementStride(const Kernel& kernel, const Inst& access) {
  if (has(access.op, kVariable)) return byteSize(kernel.variables[access.object].type());
  const ResourceInfo& resource = kernel.resource(access);
  return resource.kind == ResourceKind::StructuredBuffer ? resource.element.size : 0;
}

LaneSamples::LaneSamples(const Kernel& kernel, const analysis::Uniformity& uniformity, unsigned lanes)
    : kernel_(kernel), uniformity_(uniformity), lanes_(lanes) {
  ir::walk(kernel.body(), [&](const Inst& inst) {
    if (inst.op == Op::Store && isIn(kernel, inst, Space::Private))
      firstStored_.try_emplace(inst.object, inst.data()[0]);
    for (size_t i = 0; inst.op == Op::Break && i < inst.operands.size(); ++i) {
      const Value*& source = sources_[inst.target->results[i]];
      if (source == nullptr || source->isConstant()) source = inst.operands[i];
    }
  });
}

bool LaneSamples::isSameInAllLanes(const Sample& sample) const {
  for (size_t i = 0; i < sample.size(); ++i) {
    if (sample[i] != sample[i - i % lanes_]) return false;
  }
  return true;
}

/// The value that is being computed depends on these.
void LaneSamples::noteOrigins(const Sample& origins) {
  if (openOrigins_.empty() || origins.empty()) return;
  Sample& open = openOrigins_.back();
  open.resize(lanes_);
  for (size_t lane = 0; lane < lanes_; ++lane) open[lane] = mix(open[lane], origins[lane]);
}

const LaneSamples::Sample& LaneSamples::of(const Value* value) {
  const auto [entry, isNew] = samples_.try_emplace(value);
  Sample& sample = entry->second;
  if (isNew) {
    // This stands for the value wherever it depends on itself, or on too long a chain.
    for (size_t i = 0; i < kRuns * lanes_; ++i) {
      const size_t lane = uniformity_.varies(value) ? i : i / lanes_;
      sample.push_back(value->isConstant() ? value->bits : mix(value->id, lane) & allBits(value->type));
    }
    if (value->isConstant()) return sample;
    openOrigins_.emplace_back();
    Sample computed = openOrigins_.size() < kMaxDepth ? compute(value) : Sample{};
    if (computed.empty()) {
      noteOrigins(sample);
    } else {
      sample = std::move(computed);
    }
    origins_[value] = std::move(openOrigins_.back());
    openOrigins_.pop_back();
  }
  noteOrigins(origins_[value]);
  return sample;
}

/// Gives nothing where each lane may have any value.
LaneSamples::Sample LaneSamples::compute(const Value* value) {
  const Inst& def = *value->def;
  if (isArithmetic(def.op)) return computeArithmetic(def);
  if (def.op == Op::WaveLane || def.op == Op::GroupId || def.op == Op::WaveIndex) {
    Sample sample;
    for (size_t i = 0; i < kRuns * lanes_; ++i) sample.push_back(def.op == Op::WaveLane ? i % lanes_ : 2 + i / lanes_);
    return sample;
  }
  if (const auto source = sources_.find(value); source != sources_.end()) return of(source->second);
  if (def.op == Op::Loop) return computeParameter(value);
  if (isIn(kernel_, def, Space::Private)) {
    const auto stored = firstStored_.find(def.object);
    const bool isSlot = stored != firstStored_.end() && !uniformity_.varies(def.element());
    return isSlot && kernel_.variables[def.object].components == 1 ? of(stored->second) : Sample{};
  }
  const bool followsFromOperands = has(def.op, kReads) && !has(def.op, kAtomic);
  return followsFromOperands || !uniformity_.varies(value) ? makeUp(value) : Sample{};
}

LaneSamples::Sample LaneSamples::computeArithmetic(const Inst& inst) {
  std::vector<const Sample*> operands;
  for (const Value* operand : inst.operands) operands.push_back(&of(operand));
  // Most lanes are away from the edges, where a clamp or a guard would put a constant in place of their index.
  if (isOneOf(inst.op, {Op::UMin, Op::UMax, Op::SMin, Op::SMax, Op::Select})) {
    const Sample& first = *operands[operands.size() - 2];
    const Sample& second = *operands.back();
    if (isSameInAllLanes(first) != isSameInAllLanes(second)) return isSameInAllLanes(first) ? second : first;
  }
  const bool varies = uniformity_.varies(inst.result());
  Sample sample;
  std::array<uint64_t, 3> bits{};
  for (size_t i = 0; i < kRuns * lanes_; ++i) {
    if (!varies && i % lanes_ != 0) {
      sample.push_back(sample.back());
      continue;
    }
    for (size_t k = 0; k < operands.size(); ++k) bits[k] = (*operands[k])[i];
    sample.push_back(
        fold(kernel_.floats, inst.op, inst.result()->type, inst.operandType(), std::span(bits).first(operands.size())));
  }
  return sample;
}

/// A counter is taken after one turn in the first run, and after two in the second.
LaneSamples::Sample LaneSamples::computeParameter(const Value* parameter) {
  const Inst& loop = *parameter->def;
  const auto index = static_cast<size_t>(std::ranges::find(loop.parameters, parameter) - loop.parameters.begin());
  const Inst& last = *loop.regions[0].back();
  std::vector<const Value*> steps;
  if (index == loop.parameters.size() || last.op != Op::Continue || !findSteps(last.operands[index], parameter, steps))
    return uniformity_.varies(parameter) ? Sample{} : makeUp(parameter);
  Sample sample = of(loop.operands[index]);
  for (const Value* step : steps) {
    const Sample& added = of(step);
    for (size_t i = 0; i < sample.size(); ++i)
      sample[i] = (sample[i] + added[i] * (1 + i / lanes_)) & allBits(parameter->type);
  }
  return sample;
}

/// Lanes with the same operands get the same number. Where all do, it is like a size: a few thousand, and round.
LaneSamples::Sample LaneSamples::makeUp(const Value* value) {
  Sample sample(kRuns * lanes_, value->id);
  if (!has(value->def->op, kConstruct)) {
    for (const Value* operand : value->def->operands) {
      const Sample& known = of(operand);
      for (size_t i = 0; i < sample.size(); ++i) sample[i] = mix(sample[i], known[i]);
    }
  }
  const bool isSize = isSameInAllLanes(sample);
  if (!isSize) noteOrigins(sample);
  for (size_t i = 0; i < sample.size(); ++i) {
    const uint64_t run = i / lanes_;
    const uint64_t hash = mix(sample[i], run);
    sample[i] = (isSize ? (hash % 8 + 4 + 8 * run) * 1024 : hash) & allBits(value->type);
  }
  return sample;
}

Clusters LaneSamples::clustersOf(const Inst& access, unsigned firstLane, unsigned width) {
  const uint32_t stride = elementStride(kernel_, access);
  openOrigins_ = {Sample(lanes_)};
  const Sample& elements = of(access.element());
  const Sample* offsets = has(access.op, kResource) ? &of(access.offset()) : nullptr;
  const Sample origins = std::exchange(openOrigins_, {}).front();
  const auto address = [&](size_t run, size_t lane) {
    const size_t i = run * lanes_ + firstLane + lane;
    return static_cast<uint32_t>(elements[i] * stride + (offsets != nullptr ? (*offsets)[i] : 0));
  };
  Clusters clusters;
  for (size_t lane = 0; lane < width; ++lane) {
    for (size_t leader = 0; leader <= lane; ++leader) {
      const auto distance = static_cast<int32_t>(address(0, lane) - address(0, leader));
      const bool isFixed = distance == static_cast<int32_t>(address(1, lane) - address(1, leader)) &&
                           origins[firstLane + lane] == origins[firstLane + leader];
      const bool leads = leader == lane || clusters.leaders[leader] == static_cast<int>(leader);
      if (!leads || !isFixed || distance < -kMaxDistance || distance > kMaxDistance) continue;
      clusters.leaders.push_back(static_cast<int>(leader));
      clusters.distances.push_back(distance);
      break;
    }
  }
  // Clusters of unequal sizes come by chance, as from a hash of the thread's id.
  const auto sizeOf = [&](int leader) { return std::ranges::count(clusters.leaders, leader); };
  if (std::ranges::any_of(clusters.leaders, [&](int leader) { return sizeOf(leader) != sizeOf(0); })) {
    std::iota(clusters.leaders.begin(), clusters.leaders.end(), 0);
    std::ranges::fill(clusters.distances, 0);
  }
  return clusters;
}

}  // namespace wavelane::cpu
