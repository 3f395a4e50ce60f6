// Findings in words, before they are given their source lines.
#pragma once

#include <string>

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

/// The phrases that findings are made of.
struct Phrases {
  const Program& program;
  Size3 groups;

  /// "thread (1, 0, 0) of group (0, 0, 0)"
  std::string who(const Actor& actor) const;
  /// "tile[2][5]"
  std::string element(const Incident& incident) const;
  /// "thread (1, 0, 0) of group (0, 0, 0) writes 'tile[2][5]'"
  std::string action(const Incident& incident) const;
  static const char* verb(const Site& site);
  /// Advice names HLSL's functions, or GLSL's for SPIR-V.
  bool inGlsl() const { return program.kernel.memoryModel != ir::MemoryModel::Direct3D; }
  const char* groupSharedBarrier() const { return inGlsl() ? "barrier()" : "GroupMemoryBarrierWithGroupSync()"; }
};

Draft draftIncident(const Phrases& phrases, const Incident& incident);
/// For an incident that has RaceDetails.
Draft draftRace(const Phrases& phrases, const Incident& incident);
Draft draftAliasing(const ir::Kernel& kernel, const Overlap& views);

}  // namespace wavelane::interp
