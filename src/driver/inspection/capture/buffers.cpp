// The buffers of a captured dispatch.
//
// A buffer that stands alone becomes a resource of the job. Ranges that overlap become views of one *block*, so that
// they overlap in the job too. If the shader uses addresses, each allocation that it can reach is a block as well:
// those whose addresses stand in its constants or its buffers, and so on from there. The job writes those addresses
// anew.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "back/addresses.h"
#include "back/interp/memory/unwritten.h"
#include "driver/inspection/capture/job_draft.h"
#include "runtime/host/host_backend.h"
#include "runtime/host/memory.h"
#include "support/refuse.h"
#include "support/rounding.h"
#include "support/text.h"
#include "wavelane/data.h"

namespace wavelane::driver {
namespace {

using Memory = std::span<const std::byte>;

/// Memory that the shader can reach: what is bound to a variable, or else an allocation.
struct Piece {
  Memory memory;
  std::string name;
  const runtime::Bound* bound = nullptr;
};

struct Block {
  const std::byte* first = nullptr;
  const std::byte* end = nullptr;
  std::vector<Piece> pieces;
  std::string name;
};

/// Without the part of an element that may be left at the end, which the shader cannot reach and a job refuses.
Memory reachOf(const ResourceInfo& variable, const runtime::Bound& bound) {
  if (!bound.constants.empty()) return bound.constants;
  if (bound.buffer.storage == nullptr) return {};
  size_t unit = 1;
  if (variable.kind == ResourceKind::StructuredBuffer) unit = std::max(variable.element.size, 1U);
  if (variable.kind == ResourceKind::TypedBuffer) unit = formatInfo(bound.format).bytes;
  const size_t bytes = std::min(bound.buffer.size, variable.fixedBlock ? unit : host::kMaxResourceBytes);
  return {runtime::addressOf(bound.buffer), bytes / unit * unit};
}

class BufferCapture {
 public:
  BufferCapture(JobDraft& job, runtime::Backend& backend, const EntryPointInfo& entry) : job_(job), entry_(entry) {
    if (std::ranges::count(entry.resources, ResourceKind::DeviceMemory, &ResourceInfo::kind) != 0)
      addressable_ = static_cast<runtime::HostBackend&>(backend).deviceMemory();
  }

  void add(const runtime::Bindings& bindings) {
    for (uint32_t resource = 0; resource < entry_.resources.size(); ++resource) {
      const ResourceInfo& variable = entry_.resources[resource];
      if (isTexture(variable.kind) || variable.kind == ResourceKind::Sampler) continue;
      for (uint32_t element = 0; element < bindings[resource].size(); ++element) {
        const runtime::Bound& bound = bindings[resource][element];
        const Memory memory = reachOf(variable, bound);
        if (!memory.empty() || element == 0)
          pieces_.push_back({memory, variableName(entry_, resource, element), &bound});
      }
    }
    addReachableAllocations();
    formBlocks();
    for (const Block& block : blocks_) describe(block);
  }

 private:
  /// Calls `visit(place, address, allocation)` for each address of a live allocation that the memory holds. A scalar
  /// layout may put one at any multiple of 4 bytes.
  template <class Visitor>
  void forEachAddress(Memory memory, Visitor visit) const {
    for (size_t place = 0; addressable_ && place + sizeof(uint64_t) <= memory.size(); place += sizeof(uint32_t)) {
      uint64_t address = 0;
      std::memcpy(&address, &memory[place], sizeof address);
      const uint32_t entry = host::nearestAllocation(address);
      if (entry >= addressable_->windows.size()) continue;
      const host::Descriptor& window = addressable_->windows[entry];
      const auto offset = static_cast<int64_t>(address - window.address);
      const bool isAllocation = window.address == host::addressOfAllocation(entry) && window.data != nullptr;
      if (isAllocation && std::abs(offset) <= INT32_MAX) visit(place, offset, Memory(window.data, window.size));
    }
  }

  void addReachableAllocations() {
    std::set<const std::byte*> reached;
    for (size_t index = 0; index < pieces_.size(); ++index) {
      forEachAddress(pieces_[index].memory, [&](size_t, int64_t, Memory allocation) {
        if (allocation.size() >= host::kMaxResourceBytes) refuse("it can reach an allocation of 2 GiB or more");
        if (reached.insert(allocation.data()).second) pieces_.push_back({allocation});
      });
    }
  }

  void formBlocks() {
    std::ranges::sort(pieces_, {}, [](const Piece& piece) { return piece.memory.data(); });
    for (const Piece& piece : pieces_) {
      const std::byte* first = piece.memory.data();
      if (blocks_.empty() || first >= blocks_.back().end) blocks_.push_back({first, first});
      blocks_.back().end = std::max(blocks_.back().end, first + piece.memory.size());
      blocks_.back().pieces.push_back(piece);
    }
    size_t shared = 0;
    for (Block& block : blocks_) {
      if (standsAlone(block)) continue;
      block.name = fmt::format("memory {}", ++shared);
      // Whole cache lines keep the alignment of the views, and the marks of memory that was never written.
      block.first -= reinterpret_cast<uintptr_t>(block.first) % host::kCacheLine;
      block.end = block.first + roundUp(static_cast<size_t>(block.end - block.first), host::kCacheLine);
    }
  }

  static bool standsAlone(const Block& block) {
    const Piece& piece = block.pieces[0];
    if (block.pieces.size() > 1 || piece.bound == nullptr) return false;
    return piece.memory.empty() || !piece.bound->constants.empty() || !interp::isUnwritten(piece.memory.data());
  }

  static void describeView(const runtime::Bound& bound, std::vector<std::string>& keys) {
    if (bound.format != Format::Unknown) keys.push_back(fmt::format("format: {}", formatInfo(bound.format).name));
    if (bound.counter == nullptr) return;
    uint32_t counter = 0;
    std::memcpy(&counter, runtime::addressOf({bound.counter}), sizeof counter);
    keys.push_back(fmt::format("counter: {}", counter));
  }

  void describeAddresses(const Block& block, std::vector<std::string>& keys) const {
    std::vector<std::string> addresses;
    forEachAddress({block.first, block.end}, [&](size_t place, int64_t offset, Memory allocation) {
      const auto target = std::ranges::find_if(
          blocks_, [&](const Block& other) { return other.first == allocation.data() && !other.name.empty(); });
      if (target == blocks_.end()) return;
      addresses.push_back(fmt::format("{}: {} {} {}", place, target->name, offset < 0 ? '-' : '+', std::abs(offset)));
    });
    if (!addresses.empty()) keys.push_back(fmt::format("addresses: {{{}}}", joined(addresses)));
  }

  void describe(const Block& block) {
    if (static_cast<size_t>(block.end - block.first) > host::kMaxResourceBytes)
      refuse("its buffers overlap in a range of 2 GiB or more");
    std::vector<std::string> keys = {job_.addFile({block.first, block.end})};
    describeAddresses(block, keys);
    if (block.name.empty()) {
      describeView(*block.pieces[0].bound, keys);
      job_.addResource(block.pieces[0].name, keys);
      return;
    }
    keys.emplace_back("type: uint32");
    job_.addResource(block.name, keys);
    for (const Piece& piece : block.pieces) {
      if (piece.bound == nullptr) continue;
      keys = {"view: " + block.name, fmt::format("offset: {}", piece.memory.data() - block.first),
              fmt::format("bytes: {}", piece.memory.size())};
      describeView(*piece.bound, keys);
      job_.addResource(piece.name, keys);
    }
  }

  JobDraft& job_;
  const EntryPointInfo& entry_;
  /// Null unless the shader uses addresses.
  std::shared_ptr<const runtime::AddressTable::Snapshot> addressable_;
  std::vector<Piece> pieces_;
  std::vector<Block> blocks_;
};

}  // namespace

void addBuffers(JobDraft& job, runtime::Backend& backend, const EntryPointInfo& entry,
                const runtime::Bindings& bindings) {
  BufferCapture(job, backend, entry).add(bindings);
}

}  // namespace wavelane::driver
