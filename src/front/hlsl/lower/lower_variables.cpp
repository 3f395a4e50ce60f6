#include <algorithm>

#include "front/hlsl/lower/arguments.h"
#include "front/hlsl/lower/bindings.h"
#include "front/hlsl/lower/lowerer.h"

namespace wavelane::hlsl {
namespace {

using Storage = Variable::Storage;

Place zeroOf(const Type* type, ir::Builder& b) {
  return {.kind = Place::Kind::Splat, .type = type, .values = {b.u32(0)}, .readOnly = true};
}

/// Effects gives an interface the object that initialises it.
bool isSetByHost(const Variable& variable) {
  return variable.storage == Storage::Uniform && !(variable.type->isInterface && variable.initializer != nullptr);
}

}  // namespace

/// Globals come into being when they are first used.
const Place& Lowerer::placeOf(const Variable& variable) {
  if (const auto known = places_.find(&variable); known != places_.end()) return known->second;
  const bool constant = variable.isConst && variable.initializer != nullptr && variable.storage != Storage::Uniform;
  if (bindings_ == nullptr && !constant)
    fail(diag::NotConstant, b_.location, "'{}' is not a constant", variable.name->text);
  if (variable.awaitsDefinition)
    fail(diag::NeverDefined, b_.location, "static member '{}' is declared, but never defined", variable.name->text);
  if (!variable.placement.unsupported.empty())
    throw unsupportedAttribute(variable.placement.unsupported, variable.location);
  if (bindings_ == nullptr && variable.constantId) program_.fixedConstants.insert(&variable);
  Place place;
  if (bindings_ != nullptr && bindings_->isLeftOpen(variable)) {
    inPrologue([&] { place = visibleEverywhere(variable, bindings_->openConstant(variable, b_)); });
  } else if (isSetByHost(variable) && !variable.assigned) {
    place = bindings_->placeOf(variable, memory_, b_);
    place.precise = variable.precise;
  } else if (variable.storage == Storage::GroupShared) {
    place = allocate(variable, ir::Space::GroupShared);
  } else if (variable.storage == Storage::Static || variable.storage == Storage::Uniform || bindings_ == nullptr) {
    place = startStatic(variable);
  } else {
    // A `switch` jumped past its declaration, or its own initialiser names it.
    place = allocate(variable);
  }
  return places_[&variable] = std::move(place);
}

Place Lowerer::allocate(const Variable& variable, ir::Space space) {
  const Location outer = std::exchange(b_.location, variable.location);
  Place place = memory_.allocate(variable.type, std::string(variable.name->text), space, variable.precise);
  b_.location = outer;
  return place;
}

/// A variable that never changes is simply its first value, unless it must be indexed.
Place Lowerer::hold(const Variable& variable, Place initial) {
  const bool indexable =
      initial.kind != Place::Kind::Scalars || std::ranges::all_of(initial.values, &Value::isConstant);
  const bool fixed = !variable.assigned && !variable.precise;
  if (fixed && (!variable.type->hasArray || (initial.readOnly && indexable))) {
    const bool lazy = variable.type->hasArray && initial.kind != Place::Kind::Scalars;
    return lazy ? initial : memory_.snapshot(std::move(initial), std::string(variable.name->text));
  }
  Place place = allocate(variable);
  memory_.copy(place, initial);
  place.readOnly = fixed;
  return place;
}

void Lowerer::markStatic(const Place& place) {
  if (place.kind != Place::Kind::Variable) return;
  for (uint32_t i = 0; i < place.type->extent.variables; ++i) statics_.insert(place.first + i);
}

/// Whether only the function that has it can reach it.
bool Lowerer::isOwnVariable(const Place& place) const {
  return place.kind == Place::Kind::Variable && place.type->extent.variables != 0 &&
         kernel_.variables[place.first].space == ir::Space::Private && !statics_.contains(place.first);
}

/// What `body` needs of other statics comes before it.
void Lowerer::inPrologue(const std::function<void()>& body) {
  ir::Region region;
  calls_.addLasting([&] { within(region, body); });
  prologue_.insert(prologue_.end(), region.begin(), region.end());
}

/// A function cannot see the values that the prologue computes, so they go into a variable.
Place Lowerer::visibleEverywhere(const Variable& variable, Place place) {
  bool isComputed = false;
  forEachValue(place, [&](const Value* value) { isComputed |= value != nullptr && !value->isConstant(); });
  if (!isComputed) return place;
  Place kept = allocate(variable);
  memory_.copy(kept, place);
  kept.readOnly = true;
  markStatic(kept);
  return kept;
}

Place Lowerer::startStatic(const Variable& variable) {
  if (!active_.insert(&variable).second)
    fail(diag::Recursion, b_.location, "'{}' is used in its own initialiser", variable.name->text);
  Place place;
  inPrologue([&] {
    b_.location = variable.location;
    place = hold(variable, isSetByHost(variable)             ? bindings_->placeOf(variable, memory_, b_)
                           : variable.initializer != nullptr ? evaluate(*variable.initializer)
                                                             : zeroOf(variable.type, b_));
    place = visibleEverywhere(variable, std::move(place));
  });
  markStatic(place);
  active_.erase(&variable);
  return place;
}

void Lowerer::declare(const Variable& variable) {
  if (variable.storage == Storage::StaticLocal) return declareStaticLocal(variable);
  places_.erase(&variable);
  if (variable.initializer == nullptr) return memory_.declare(places_[&variable] = allocate(variable));
  Place place = hold(variable, evaluate(*variable.initializer));
  // Nothing reads this copy, but it gives the value a name for tracing, and marks a struct's `precise` fields.
  if (place.kind == Place::Kind::Scalars && !variable.type->hasArray && variable.type->hasData() &&
      bindings_ != nullptr) {
    memory_.copy(allocate(variable), place);
  }
  places_[&variable] = std::move(place);
}

/// It is zero until the first time that a thread reaches its initialiser.
void Lowerer::declareStaticLocal(const Variable& variable) {
  if (bindings_ == nullptr) fail(diag::NotConstant, variable.location, "'{}' is not a constant", variable.name->text);
  const Type* flag = program_.types.scalar(Scalar::Bool);
  if (!guards_.contains(&variable)) {
    inPrologue([&] {
      guards_[&variable] =
          memory_.allocate(flag, fmt::format("{}.initialised", variable.name->text), ir::Space::Private);
      places_[&variable] = allocate(variable);
      for (const Place* place : {&guards_[&variable], &places_[&variable]}) {
        markStatic(*place);
        memory_.copy(*place, zeroOf(place->type, b_));
      }
    });
  }
  if (variable.initializer == nullptr) return;
  const Place& guard = guards_[&variable];
  b_.when(b_(ir::Op::Not, memory_.load(guard)[0]), [&] {
    memory_.copy(places_[&variable], evaluate(*variable.initializer));
    memory_.store(guard, {b_.boolean(true)});
  });
}

}  // namespace wavelane::hlsl
