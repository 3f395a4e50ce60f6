#pragma once

#include "back/cpu/cpu.h"
#include "back/cpu/wave/batching.h"
#include "back/cpu/wave/wave_form.h"

namespace wavelane::cpu {

/// An optimised kernel, and what is known of it before any dispatch.
struct Prepared {
  Prepared(ir::Kernel source, const Options& options)
      : target(hostTarget(options.vectorBits)),
        waveSize(source.entry.waveSize != 0 ? source.entry.waveSize : options.waveSize),
        declaredWidth(source.entry.groupSize[0]),
        kernel(prepare(std::move(source), waveSize)),
        layouts(kernel, target, waveSize),
        batches(findBatches(kernel)),
        waits(mayWaitForGroups(kernel)) {}

  WaveForm waveForm(const Layout& layout, bool batched) const {
    return toWaveForm(kernel, layout, batched ? batches : std::vector<Batch>());
  }

  const Target& target;
  const unsigned waveSize;
  const uint32_t declaredWidth;  ///< Of a group. The kernel's may be 1, with more groups to make up for it.
  const ir::Kernel kernel;
  const Layouts layouts;
  const std::vector<Batch> batches;
  const bool waits;
};

}  // namespace wavelane::cpu
