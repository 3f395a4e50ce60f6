#pragma once

#include <functional>
#include <vector>

#include "front/calls.h"
#include "ir/builder.h"

namespace wavelane::front {

/// The indices on the way to a place whose ranges the IR's address would hide: those of vectors, matrices and inner
/// arrays. It restates them for the checker, in instructions that change no value and that the optimiser removes.
class InnerIndices {
 public:
  bool empty() const { return bounds_.empty(); }
  size_t size() const { return bounds_.size(); }

  void add(ir::Value* index, uint32_t count);
  /// For an array or a matrix in a variable, or an array of resources. The access itself checks the first such index.
  void addInVariable(ir::Value* index, uint32_t count);

  /// Gives the values back, undefined where an index is out of range.
  ir::Values checkRead(ir::Builder& b, ir::Values values) const;
  void checkWrite(ir::Builder& b) const;

  /// For passing a place to a function.
  void describe(Arguments& arguments) const;
  void forEachIndex(const std::function<void(ir::Value*&)>& visit);

 private:
  struct Bound {
    ir::Value* index;
    uint32_t count;

    ir::Value* test(ir::Builder& b, ir::Hint hint) const;
  };

  std::vector<Bound> bounds_;
  bool nested_ = false;
};

}  // namespace wavelane::front
