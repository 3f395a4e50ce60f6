// The accesses of a queue's commands that barriers have not yet ordered before every later command.
//
// Vulkan asks different things of a barrier after a read and after a write. After a read, the later stage only has to
// wait: any barrier between the two stages does that, whichever memory it names. After a write, the barrier must also
// make the write available and then visible, which it does only for its access masks and its memory. Barriers chain, so
// several may share that work.
//
// Bytes whose accesses have come equally far are kept in one set. There are few such states, so the work for a command
// does not grow with the number of commands before it. Where the specification is finer than this, as with the kinds
// of transfer or of access, this errs towards silence.
#pragma once

#include <vulkan/vulkan_core.h>

#include <compare>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "back/interp/memory/surroundings.h"
#include "driver/observer.h"

namespace wavelane::driver {

/// The stages in which our commands touch memory.
enum class Stage : uint8_t { Indirect, Compute, Transfer };

/// A command, as a finding names it.
struct CommandName {
  Stage stage = Stage::Compute;
  /// A pipeline's name, or that of a transfer's function.
  std::string name;
  uint64_t dispatch = 0;
};

class PendingAccesses {
 public:
  struct Conflict {
    /// Null if it was too long ago.
    const CommandName* earlier = nullptr;
    bool wrote = false;
    std::string fix;
  };

  /// The bytes that a command of the stage may not touch in that way. Those of transfers are left out for a transfer.
  std::vector<const interp::ByteSet*> forbidden(Stage stage, interp::Touch touch) const;
  /// For one of those bytes.
  Conflict explain(uintptr_t byte, Stage stage, interp::Touch touch) const;

  void add(CommandName command, interp::Footprint footprint);
  void apply(const Dependency& dependency);
  /// Everything so far has ended, and is visible.
  void clear();

 private:
  struct State {
    Stage stage = Stage::Compute;
    interp::Touch touch = interp::Touch::Read;
    /// The stages that wait for the access.
    VkPipelineStageFlags2 waiting = 0;
    bool available = false;
    VkPipelineStageFlags2 visibleTo = 0;

    auto operator<=>(const State&) const = default;
    bool isOrderedBefore(Stage later) const;
    bool forbids(Stage later, interp::Touch how) const;
  };

  void insert(const State& state, interp::ByteSet bytes);

  std::map<State, interp::ByteSet> pending_;
  /// The latest commands, the last first. They serve only to name the other side of a conflict.
  std::deque<std::pair<CommandName, interp::Footprint>> latest_;
};

}  // namespace wavelane::driver
