// What ties a dispatch to the other commands of a Vulkan queue: the bytes that they touched with no barrier since, and
// the bytes that it touches itself.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "back/interp/memory/byte_set.h"
#include "wavelane/finding.h"

namespace wavelane::interp {

enum class Touch : uint8_t { Read, Write, AtomicRead, AtomicWrite };
inline constexpr std::array kTouches = {Touch::Read, Touch::Write, Touch::AtomicRead, Touch::AtomicWrite};

constexpr bool writes(Touch touch) { return touch == Touch::Write || touch == Touch::AtomicWrite; }
constexpr bool isAtomic(Touch touch) { return touch == Touch::AtomicRead || touch == Touch::AtomicWrite; }
/// Whether two commands that touch one byte need a barrier between them.
constexpr bool conflicts(Touch a, Touch b) { return (writes(a) || writes(b)) && !(isAtomic(a) && isAtomic(b)); }

template <class Value>
struct ByTouch {
  std::array<Value, kTouches.size()> values;

  Value& operator[](Touch touch) { return values[static_cast<size_t>(touch)]; }
  const Value& operator[](Touch touch) const { return values[static_cast<size_t>(touch)]; }
};

/// The bytes that a command touches.
using Footprint = ByTouch<ByteSet>;

/// A missing barrier in words.
struct Hazard {
  /// As in "dispatch 3 of pipeline 'blur' wrote".
  std::string earlier;
  std::string fix;
};

struct Surroundings {
  /// The bytes that the dispatch may not touch in that way.
  ByTouch<std::vector<const ByteSet*>> forbidden;
  /// Says why one of them is. Any worker may call it.
  std::function<Hazard(uintptr_t byte, Touch touch)> explain;
  /// What the dispatch touched, once it has run.
  Footprint footprint;

  /// To capture a dispatch that has findings, set both. `keepInputs` is called with the dispatch undone, if it may have
  /// a race or if `wantsInputs` says so of its other findings.
  std::function<bool(Report)> wantsInputs;
  std::function<void()> keepInputs;
};

}  // namespace wavelane::interp
