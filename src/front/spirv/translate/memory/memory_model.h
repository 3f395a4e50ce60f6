#pragma once

#include <cstdint>
#include <set>

#include "front/spirv/translate/objects.h"

namespace wavelane::spirv_reader {

/// What a load or a store says of other threads, by its memory operands, its image operands or a decoration.
struct Sharing {
  bool isVolatile = false;
  bool nonPrivate = false;
  /// The threads to which the access is made available or visible.
  ir::Scope coherentFor = ir::Scope::Thread;
};

/// Scopes, fences and coherence.
///
/// In the IR, the threads of a group share all memory, given a fence. Groups share a resource only if it is `coherent`.
/// That is said of a whole resource, so it is set if any access asks for it.
class MemoryModel {
 public:
  MemoryModel(Context& context, Objects& objects) : c_(context), objects_(objects) {}

  /// Of a constant.
  ir::Scope scope(Id id);
  /// The fence that memory semantics ask for. Unless they name an order and a class of memory, it is none.
  ir::Barrier fence(ir::Scope scope, uint32_t semantics);

  /// Takes in Coherent and Volatile, from a variable, a parameter or a member, for what it points to.
  void noteDecorations(Object& pointer, Id id, uint32_t member = Annotations::kWhole);
  /// Call one of these before each access, other than an atomic.
  void beforeWrite(const Object& target, const Sharing& sharing) { note(target, sharing); }
  void beforeRead(const Object& source, const Sharing& sharing);

  /// After the last instruction.
  void finish();

 private:
  void note(const Object& target, const Sharing& sharing);

  Context& c_;
  Objects& objects_;
  std::set<uint32_t> nonPrivate_;     ///< Resources.
  bool fenceMakesAvailable_ = false;  ///< For the whole device.
  bool fenceMakesVisible_ = false;
};

}  // namespace wavelane::spirv_reader
