// Findings in words, before they are given their source lines.
#pragma once

#include <string>
#include <string_view>

#include "back/interp/races/shadow.h"
#include "back/interp/report/log.h"
#include "wavelane/finding.h"

namespace wavelane::interp {

struct Draft {
  FindingKind kind;
  Severity severity;
  std::string message;
  std::string fix;
  /// The other place that is involved, if any, and what happens there.
  Location related;
  std::string note;
};

/// What advice calls things in the shader's own language. A name is empty where the language has no such thing.
struct Vocabulary {
  std::string_view groupSharedBarrier;
  std::string_view bufferBarrier;
  std::string_view textureBarrier;
  std::string_view bufferFence;
  std::string_view textureFence;
  std::string_view coherent;
  std::string_view atomicFunction;
  std::string_view waveSize;
  std::string_view nonUniform;
  std::string_view threadIndex = "SV_GroupIndex";
};

/// For SPIR-V it is that of GLSL.
const Vocabulary& vocabularyAt(const ir::Kernel& kernel, Location location);

/// The phrases that findings are made of.
struct Phrases {
  const Program& program;
  const host::Dispatch& dispatch;
  const Vocabulary& words;

  /// "thread (1, 0, 0) of group (0, 0, 0)"
  std::string who(const Actor& actor) const;
  /// "tile[2][5]"
  std::string element(const Incident& incident) const;
  /// "thread (1, 0, 0) of group (0, 0, 0) writes 'tile[2][5]'"
  std::string action(const Incident& incident) const;
  static const char* verb(const Site& site);
};

Draft draftIncident(const Phrases& phrases, const Incident& incident);
/// For an incident that has RaceDetails.
Draft draftRace(const Phrases& phrases, const Incident& incident);
Draft draftAliasing(const ir::Kernel& kernel, const Overlap& views);

}  // namespace wavelane::interp
