// The names and decorations of a module's ids.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "front/spirv/binary/instruction.h"

namespace wavelane::spirv_reader {

class Annotations {
 public:
  /// In place of a member's number: the id itself.
  static constexpr uint32_t kWhole = UINT32_MAX;

  /// Takes in an instruction, if it is a name or a decoration. It must have been validated.
  bool add(const Instruction& inst);

  /// Empty if it has none.
  std::string name(Id id, uint32_t member = kWhole) const;
  /// The decoration's first operand, or 0 if it has none.
  std::optional<uint32_t> find(Id id, spv::Decoration which, uint32_t member = kWhole) const;
  bool has(Id id, spv::Decoration which, uint32_t member = kWhole) const { return find(id, which, member).has_value(); }
  /// The name of a decoration of the id, or of a member of it, that is neither honoured nor known to be harmless.
  std::optional<std::string> unsupported(Id id) const;

 private:
  using Target = std::pair<Id, uint32_t>;

  void decorate(Target target, const Instruction& inst);

  std::map<Target, std::string> names_;
  std::map<std::pair<Target, uint32_t>, uint32_t> decorations_;
  std::map<Target, std::vector<Id>> groups_;  ///< Those whose decorations the target has too.
  std::unordered_map<Id, Instruction> unsupported_;
};

/// Whether the instruction applies one decoration, and which.
std::optional<uint32_t> decorationOf(const Instruction& inst);

/// Whether the decoration is honoured, or cannot change a result.
bool isSupportedDecoration(uint32_t decoration);

}  // namespace wavelane::spirv_reader
