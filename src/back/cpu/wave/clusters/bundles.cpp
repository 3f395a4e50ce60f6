#include "back/cpu/wave/clusters/bundles.h"

#include <tuple>
#include <utility>

#include "back/cpu/wave/queries.h"

namespace wavelane::cpu {
namespace {

using namespace ir;

/// A value as base * factor + term. The base is null for a constant.
struct Affine {
  const Value* base = nullptr;
  uint32_t factor = 0;
  uint32_t term = 0;
};

Affine affineOf(const Value* value) {
  if (value->isConstant()) return {.term = static_cast<uint32_t>(value->bits)};
  const Inst& def = *value->def;
  if (!isOneOf(def.op, {Op::IAdd, Op::IMul}) || !def.b()->isConstant()) return {value, 1, 0};
  const auto [base, factor, term] = affineOf(def.a());
  const auto number = static_cast<uint32_t>(def.b()->bits);
  return def.op == Op::IAdd ? Affine{base, factor, term + number} : Affine{base, factor * number, term * number};
}

uint32_t scalarBytesOf(const Inst& access) { return byteSize(access.payload()[0]->type); }
int bytesOf(const Inst& access) { return static_cast<int>(access.payload().size() * scalarBytesOf(access)); }

/// Collects the bundles of each region, whether or not they are worth having.
class Collector {
 public:
  explicit Collector(const WaveForm& form) : form_(form), kernel_(form.kernel) { visit(kernel_.body()); }

  std::deque<Bundle> bundles;

 private:
  /// What the members of a bundle share: all but the constant terms of their addresses.
  using Key = std::tuple<Op, uint32_t, const Value*, const Value*, uint32_t, const Value*, uint32_t, uint32_t>;

  struct Open {
    Bundle* bundle;
    uint32_t element;  ///< The first member's constant terms.
    uint32_t offset;
    std::vector<std::pair<int64_t, int64_t>> extents;  ///< Of the members, in bytes from the first.
  };

  bool isCandidate(const Inst& inst) const {
    if (isOneOf(inst.op, {Op::Load, Op::Store})) {
      const Variable& variable = kernel_.variables[inst.object];
      constexpr uint32_t kLongestPermuted = 32;
      if (variable.space != Space::GroupShared || form_.layout.groups > 1 || variable.components > 1 ||
          variable.type() == Type::Bool || variable.count() <= kLongestPermuted)
        return false;
    } else if (!isOneOf(inst.op, {Op::BufferLoad, Op::BufferStore}) || kernel_.resource(inst).coherent) {
      return false;
    }
    // What is appended has a way of its own.
    if (isFrom(inst.element(), Op::Increment)) return false;
    return form_.uniformity.anyVaries(inst.address()) && scalarBytesOf(inst) <= 4 && bytesOf(inst) <= mostBytes(inst);
  }

  /// What is loaded early stays in registers until it is used.
  static int mostBytes(const Inst& inst) { return has(inst.op, kWrites) ? 64 : inst.op == Op::Load ? 16 : 32; }

  bool conflict(const Inst& first, const Inst& second) const {
    if (!has(first.op, kWrites) && !has(second.op, kWrites)) return false;
    if (has(first.op, kVariable)) return has(second.op, kVariable) && first.object == second.object;
    return has(second.op, kResource) && !has(second.op, kPure) && kernel_.resource(first).writable &&
           kernel_.resource(second).writable;
  }

  static Key keyOf(const Inst& inst) {
    const Affine element = affineOf(inst.element());
    if (has(inst.op, kVariable)) return {inst.op, inst.object, nullptr, element.base, element.factor, nullptr, 0, 0};
    const Affine offset = affineOf(inst.offset());
    // An offset that has to be rounded down is at no constant distance from another.
    const bool isAligned = analysis::knownAlignment(inst.offset()) >= scalarBytesOf(inst);
    return {inst.op,        inst.object, inst.arrayIndex(), element.base,
            element.factor, offset.base, offset.factor,     isAligned ? 0 : inst.id + 1};
  }

  static uint32_t offsetTerm(const Inst& inst) { return has(inst.op, kResource) ? affineOf(inst.offset()).term : 0; }

  bool tryJoin(Open& open, const Inst& inst) const {
    const Bundle::Member member = {&inst, static_cast<int32_t>(affineOf(inst.element()).term - open.element),
                                   static_cast<int32_t>(offsetTerm(inst) - open.offset)};
    if (std::abs(int64_t{member.bytes}) > mostBytes(inst)) return false;
    const int64_t begin = int64_t{member.elements} * elementStride(kernel_, inst) + member.bytes;
    const int64_t end = begin + bytesOf(inst);
    for (const auto& [otherBegin, otherEnd] : open.extents) {
      if (std::max(end, otherEnd) - std::min(begin, otherBegin) > mostBytes(inst)) return false;
      if (has(inst.op, kWrites) && begin < otherEnd && otherBegin < end) return false;
    }
    if (has(inst.op, kWrites) && scalarBytesOf(inst) != scalarBytesOf(*open.bundle->members[0].inst)) return false;
    open.extents.emplace_back(begin, end);
    open.bundle->members.push_back(member);
    return true;
  }

  void visit(const Region& region) {
    constexpr size_t kMostOpen = 64;
    std::deque<std::pair<Key, Open>> open;
    for (const Inst* inst : region) {
      for (const Region& nested : inst->regions) visit(nested);
      if (!inst->regions.empty() || ordersMemory(kernel_, *inst)) open.clear();
      if (!has(inst->op, kReads | kWrites)) continue;
      const bool candidate = isCandidate(*inst);
      const Bundle* joined = nullptr;
      if (candidate) {
        const Key key = keyOf(*inst);
        for (auto& [known, other] : open) {
          if (joined == nullptr && known == key && tryJoin(other, *inst)) joined = other.bundle;
        }
      }
      std::erase_if(open, [&](const auto& entry) {
        return entry.second.bundle != joined && conflict(*entry.second.bundle->members[0].inst, *inst);
      });
      if (!candidate || joined != nullptr) continue;
      Bundle& bundle = bundles.emplace_back(Bundle{.members = {{inst}}});
      open.emplace_back(keyOf(*inst),
                        Open{&bundle, affineOf(inst->element()).term, offsetTerm(*inst), {{0, bytesOf(*inst)}}});
      if (open.size() > kMostOpen) open.pop_front();
    }
  }

  const WaveForm& form_;
  const Kernel& kernel_;
};

/// On its own, an access is quick where the lanes' elements follow one another, and a scalar is where they lie close.
bool isWorthBundling(const WaveForm& form, const Bundle& bundle) {
  const Kernel& kernel = form.kernel;
  const Clusters& clusters = bundle.clusters[0];
  const unsigned width = form.layout.width;
  const Inst& first = *bundle.members[0].inst;
  const auto fillsItsStep = [&](const Bundle::Member& member) {
    const bool isField =
        scalarBytesOf(*member.inst) == 4 && clusters.hasStep(static_cast<int>(elementStride(kernel, first)));
    return isField || clusters.hasStep(bytesOf(*member.inst));
  };
  const bool hasTwoAxes =
      has(first.op, kResource) && form.uniformity.varies(first.element()) && form.uniformity.varies(first.offset());
  if (hasTwoAxes) return clusters.count() <= width / 2 || bundle.members.size() > 1;
  if (std::ranges::all_of(bundle.members, fillsItsStep)) return false;
  if (bundle.members.size() > 1) return true;
  if (first.payload().size() > 1) return clusters.count() < width;
  const bool isClose = clusters.count() == 1 && clusters.span() < static_cast<int>(2 * width * scalarBytesOf(first));
  return !isClose && clusters.count() <= width / 2;
}

}  // namespace

Bundles::Bundles(const WaveForm& form) : bundles_(Collector(form).bundles) {
  // Past this many, the accesses to buffers share subroutines instead, which compile faster.
  constexpr size_t kMostInBuffers = 384;
  const Layout& layout = form.layout;
  LaneSamples samples(form.kernel, form.uniformity, layout.lanes);
  size_t inBuffers = 0;
  for (Bundle& bundle : bundles_) {
    const Inst& first = *bundle.members[0].inst;
    if (has(first.op, kResource) && inBuffers >= kMostInBuffers) continue;
    for (unsigned part = 0; part < layout.parts(); ++part)
      bundle.clusters.push_back(samples.clustersOf(first, part * layout.width, layout.width));
    if (!isWorthBundling(form, bundle)) continue;
    if (has(first.op, kResource)) inBuffers += layout.parts();
    for (const Bundle::Member& member : bundle.members) byMember_[member.inst] = &bundle;
  }
}

const Bundle* Bundles::of(const Inst& access) const {
  const auto found = byMember_.find(&access);
  return found != byMember_.end() ? found->second : nullptr;
}

}  // namespace wavelane::cpu
