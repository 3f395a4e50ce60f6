// Guesses how the addresses of neighbouring lanes relate, by running their arithmetic on made-up inputs.
//
// In `(id / 4) * stride + id % 4`, each four lanes lie side by side whatever the stride is. Proving such things takes
// facts that a compiler lacks, such as that a stride is a multiple of 8. So the address is computed twice, with other
// large and round numbers for all that is unknown. Lanes that are the same distance apart both times form a cluster.
//
// Nothing depends on a guess being right: the code tests it, and has a general way to fall back on.
#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "analysis/uniformity.h"

namespace wavelane::cpu {

/// For the lanes of one register: lane i's address is `distances[i]` bytes past that of lane `leaders[i]`.
struct Clusters {
  std::vector<int> leaders;
  std::vector<int> distances;

  size_t count() const;
  /// The bytes from the lowest address in any cluster to the highest.
  int span() const;
  /// Whether all the lanes follow one another at this distance.
  bool hasStep(int bytes) const;
};

class LaneSamples {
 public:
  /// The kernel is a wave form, whose steps have so many lanes.
  LaneSamples(const ir::Kernel& kernel, const analysis::Uniformity& uniformity, unsigned lanes);

  /// For a load or a store of a variable or a plain buffer.
  Clusters clustersOf(const ir::Inst& access, unsigned firstLane, unsigned width);

 private:
  static constexpr size_t kRuns = 2;
  /// All the lanes of the first run, then those of the second.
  using Sample = std::vector<uint64_t>;

  const Sample& of(const ir::Value* value);
  Sample compute(const ir::Value* value);
  Sample computeArithmetic(const ir::Inst& inst);
  Sample computeParameter(const ir::Value* parameter);
  Sample makeUp(const ir::Value* value);
  void noteOrigins(const Sample& origins);
  bool isSameInAllLanes(const Sample& sample) const;

  const ir::Kernel& kernel_;
  const analysis::Uniformity& uniformity_;
  const unsigned lanes_;
  /// A value that a construct's result is copied from; and for a private variable, the first that is stored in it.
  std::unordered_map<const ir::Value*, const ir::Value*> sources_;
  std::unordered_map<uint32_t, const ir::Value*> firstStored_;
  std::unordered_map<const ir::Value*, Sample> samples_;
  /// For each lane, a digest of the data that a value depends on; empty for none. Lanes whose data differ are in
  /// different clusters, though their samples may agree by chance.
  std::unordered_map<const ir::Value*, Sample> origins_;
  std::vector<Sample> openOrigins_;  ///< Of the values that are being computed, innermost last.
};

/// The bytes between the elements that an access to a variable or a plain buffer indexes.
uint32_t elementStride(const ir::Kernel& kernel, const ir::Inst& access);

}  // namespace wavelane::cpu
