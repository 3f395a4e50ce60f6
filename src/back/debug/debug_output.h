// `printf` and `assert` in shaders. The cpu and gpu devices have them append records to a buffer, which the host
// decodes after the dispatch. The interpreter makes the records itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/ir.h"
#include "wavelane/finding.h"

namespace wavelane::debug {

/// One Print or AssertFailed.
struct Message {
  bool assertion = false;
  std::string format;
  std::vector<ir::Type> arguments;
  Location location;
};

/// One thread's execution of a message.
struct Record {
  uint32_t message = 0;
  Size3 group = {};
  uint32_t thread = 0;  ///< SV_GroupIndex
  std::vector<uint64_t> arguments;
};

/// All that the host needs to turn records into a report.
struct Catalog {
  /// No messages yet.
  explicit Catalog(const ir::Kernel& kernel)
      : groupSize(kernel.entry.groupSize), sources(kernel.sources ? kernel.sources : std::make_shared<SourceMap>()) {}

  /// Returns the new message's number.
  uint32_t add(const ir::Kernel& kernel, const ir::Inst& inst);
  /// Puts the records in thread order; those of one thread must be in the order that it made them.
  /// `complete` is false when some were lost for lack of room.
  Report report(std::span<const Record> records, bool complete) const;

  std::vector<Message> messages;
  Size3 groupSize;
  std::shared_ptr<const SourceMap> sources;
};

/// The size of the buffer to bind, which must be zeros before each dispatch.
inline constexpr size_t kBufferBytes = size_t{16} << 20;
/// How much of the buffer a dispatch wrote to, or 0 if none. `start` is at least its first word.
size_t usedBytes(std::span<const std::byte> start);

struct Output {
  /// The index of a new, last resource of the kernel: a writable raw buffer.
  uint32_t resource = 0;
  Catalog catalog;

  /// Reads the used part of the buffer after a dispatch.
  Report decode(std::span<const std::byte> buffer) const;
};

/// Replaces every Print and AssertFailed with plain IR. A kernel that has none is left alone, and needs no buffer.
std::optional<Output> lowerDebugOutput(ir::Kernel& kernel);

/// C's printf, for bits of IR types. A conversion that lacks an argument is kept as written.
std::string format(std::string_view format, std::span<const ir::Type> types, std::span<const uint64_t> arguments);

/// The id of a group's thread, or of a dispatch's group, from its place in their order.
constexpr Size3 splitIndex(uint64_t index, Size3 size) {
  return {static_cast<uint32_t>(index % size[0]), static_cast<uint32_t>(index / size[0] % size[1]),
          static_cast<uint32_t>(index / size[0] / size[1])};
}

/// "thread (1, 0, 0) of group (3, 2, 0)"
std::string nameThread(Size3 groupSize, Size3 group, uint32_t thread);

}  // namespace wavelane::debug
