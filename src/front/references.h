#pragma once

#include <deque>
#include <span>
#include <string>

#include "front/calls.h"
#include "front/places.h"

namespace wavelane::front {

/// The arguments of one call that refer to places.
///
/// The place is part of the call's shape, so the callee would be lowered anew for each variable that it is given. To
/// avoid that, a small local goes in and comes back by value. The callee cannot tell, as it has no other way to reach a
/// caller's local, unless another argument refers to that too.
class References {
 public:
  References(ir::Builder& builder, const Calls& calls) : b_(builder), places_(builder), calls_(calls) {}

  /// `place` must stay where it is until the call is over.
  void add(Place& place, std::string name) { references_.push_back({&place, place, std::move(name)}); }
  /// In the caller, once all are added.
  void pass(Arguments& arguments);
  /// At the callee's start: each place becomes what the callee is to use.
  void receive();
  /// At the callee's end.
  void addOutputs(const ir::Inst& function, ir::Values& results);
  /// In the caller. Takes those outputs off the end of `results`.
  void writeBack(ir::Values& results);

 private:
  struct Reference {
    Place* place;
    Place original;
    std::string name;
    bool copied = false;
    ir::Values contents;
  };

  bool mayCopy(const Reference& reference) const;
  bool isWritten(const ir::Inst& function, const Place& own) const;

  ir::Builder& b_;
  Places places_;
  const Calls& calls_;
  std::deque<Reference> references_;
};

}  // namespace wavelane::front
