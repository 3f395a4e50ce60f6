#include "runtime/gpu/code.h"

#include "passes/address_by_bytes.h"
#include "passes/merge_groups.h"
#include "passes/run_pass.h"
#include "process/isolation.h"
#include "runtime/backend/specialization.h"
#include "runtime/gpu/launch.h"
#include "runtime/gpu/transfers.h"

namespace wavelane::gpu {
namespace {

using passes::Merge;

/// Whether an output shares bytes of a buffer, or a texture, with another binding.
bool hasOverlap(const EntryPointInfo& entry, const runtime::Bindings& bindings) {
  struct Range {
    const runtime::Storage* storage;
    size_t begin;
    size_t end;
    bool written;
  };
  std::vector<Range> ranges;
  for (size_t index = 0; index < bindings.size(); ++index) {
    const bool written = entry.resources[index].writable;
    for (const runtime::Bound& bound : bindings[index]) {
      const auto& [storage, offset, size] = bound.buffer;
      if (size != 0) ranges.push_back({storage, offset, offset + size, written});
      if (bound.texture.storage != nullptr) ranges.push_back({bound.texture.storage, 0, 1, written});
    }
  }
  std::ranges::sort(ranges, {}, [](const Range& range) { return std::pair(range.storage, range.begin); });
  size_t end = 0;
  size_t writtenEnd = 0;
  for (size_t i = 0; i < ranges.size(); ++i) {
    const Range& range = ranges[i];
    if (i != 0 && range.storage != ranges[i - 1].storage) end = writtenEnd = 0;
    if (range.begin < (range.written ? end : writtenEnd)) return true;
    end = std::max(end, range.end);
    if (range.written) writtenEnd = std::max(writtenEnd, range.end);
  }
  return false;
}

/// Picks a merge for each dispatch, and makes its launch when it is first needed.
class MergingLaunch final : public runtime::Launch {
 public:
  using Maker = std::function<std::unique_ptr<runtime::Launch>(Merge)>;

  MergingLaunch(uint32_t limit, Maker make) : limit_(limit), make_(std::move(make)) { launchFor({}); }

  void dispatch(const Size3& groups) override {
    const Merge merge = passes::chooseMerge(groups, limit_);
    Size3 fewer = groups;
    fewer[merge.axis] /= merge.groups;
    launchFor(merge).dispatch(fewer);
  }

  void dispatchIndirect(const runtime::BufferRange& arguments) override { launchFor({}).dispatchIndirect(arguments); }

 private:
  runtime::Launch& launchFor(Merge merge) {
    std::unique_ptr<runtime::Launch>& launch = launches_[merge];
    if (!launch) launch = make_(merge);
    return *launch;
  }

  uint32_t limit_;
  Maker make_;
  std::map<Merge, std::unique_ptr<runtime::Launch>> launches_;
};

class Code final : public runtime::Code {
 public:
  Code(Stream& stream, const DeviceOptions& options, const ir::Kernel& kernel)
      : stream_(stream), options_(options), source_(kernel), kernel_(kernel.clone()) {
    // An offset may turn out to be a constant only now.
    spirv::optimize(kernel_);
    uses_ = textureUsesOf(stream.context(), kernel_);
    const VkPhysicalDeviceLimits& limits = stream.context().limits();
    mergeLimit_ =
        std::min(passes::mergeLimit(kernel_), limits.maxComputeWorkGroupInvocations / kernel_.threadsPerGroup());
  }

  std::unique_ptr<runtime::Launch> bind(const runtime::Bindings& bindings) override {
    Variant variant = variantOf(stream_.context(), kernel_.entry, uses_, bindings);
    variant.hasOverlap = source_.memoryModel != ir::MemoryModel::Direct3D && hasOverlap(source_.entry, bindings);
    variant.partialElements = runtime::findPartialElements(source_, bindings);
    return std::make_unique<MergingLaunch>(mergeLimit_, [this, &bindings, variant = std::move(variant)](Merge merge) {
      const Pipeline& pipeline = pipelineFor(variant, merge);
      return makeLaunch(stream_, pipeline, tablesOf(pipeline), variant, bindings);
    });
  }

 private:
  const Pipeline& pipelineFor(const Variant& variant, Merge merge) {
    const std::pair key(variant, merge);
    if (const auto found = pipelines_.find(key); found != pipelines_.end()) return *found->second.get();
    std::shared_ptr<Pipeline> pipeline;
    process::isolated([&] {
      ir::Kernel kernel = (variant.hasOverlap ? source_ : kernel_).clone();
      if (variant.hasOverlap) spirv::allowAliases(kernel);
      RUN_PASS(passes::addressByBytes, kernel, variant.partialElements);
      passes::mergeGroups(kernel, merge);
      pipeline = std::make_shared<Pipeline>(stream_.context(), options_, std::move(kernel), variant);
    });
    return *pipelines_.try_emplace(key, stream_, std::move(pipeline)).first->second.get();
  }

  runtime::BufferRange tablesOf(const Pipeline& pipeline) {
    if (pipeline.tables.empty()) return {};
    const std::span<const std::byte> contents = std::as_bytes(std::span(pipeline.tables));
    std::unique_ptr<BufferStorage>& buffer = tables_[&pipeline];
    if (!buffer) buffer = bufferHolding(stream_, contents);
    return {buffer.get(), 0, contents.size()};
  }

  Stream& stream_;
  const DeviceOptions& options_;
  const ir::Kernel& source_;
  ir::Kernel kernel_;  ///< Optimised, for bindings that do not overlap.
  std::vector<TextureUse> uses_;
  uint32_t mergeLimit_ = 1;
  std::map<std::pair<Variant, Merge>, Retiring<Pipeline>> pipelines_;
  std::map<const Pipeline*, std::unique_ptr<BufferStorage>> tables_;
};

}  // namespace

std::unique_ptr<runtime::Code> makeCode(Stream& stream, const DeviceOptions& options, const ir::Kernel& kernel) {
  return std::make_unique<Code>(stream, options, kernel);
}

}  // namespace wavelane::gpu
