#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "front/spirv/translate/types.h"

namespace wavelane::spirv_reader {

class Translator;

/// Walks the blocks of the entry point and of the functions that it calls, and hands their instructions to the
/// translator.
///
/// Vulkan's control flow is already structured, so a walk along the branches meets the constructs in nesting order. A
/// branch to a merge block, a continue target or the next case is a Break. Each OpPhi is a variable. Nothing has
/// checked the branches before this walk does.
class ControlFlow {
 public:
  explicit ControlFlow(Translator& translator) : t_(translator) {}

  void run(const Function& entryPoint);
  void call(const Instruction& inst);

 private:
  struct Exit {
    ir::Inst* construct = nullptr;
    bool taken = false;
  };
  /// Of the function that is being walked.
  struct Frame {
    const Function* function = nullptr;
    const Type* result = nullptr;  ///< Null for the entry point.
    ir::Inst* body = nullptr;
    std::unordered_set<Id> path;         ///< The blocks that lead to the one at hand.
    std::unordered_map<Id, Exit> exits;  ///< The labels that leave an open construct.
    std::unordered_map<Id, front::Place> phis;
  };

  const Block& blockAt(Id label) const;
  void follow(Id label, bool intoLoop = false);
  void jump(const Block& from, Id to);
  void passPhis(const Block& from, Id to);
  const front::Place& phiVariable(const Instruction& phi);
  bool leavingBy(Id label, ir::Inst* construct, const std::function<void()>& body);
  Id after(Id merge, bool reached);
  Id loop(const Block& header);
  Id terminate(const Block& block);
  void returnFrom(const Instruction& inst);
  Id selection(const Block& block);
  Id switchOn(const Block& block);
  std::vector<std::vector<Id>> chainsOfCases(const std::vector<Id>& cases);

  Translator& t_;
  Frame frame_;
  uint32_t depth_ = 0;
};

}  // namespace wavelane::spirv_reader
