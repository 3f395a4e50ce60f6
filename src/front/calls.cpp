#include "front/calls.h"

#include <algorithm>
#include <utility>

namespace wavelane::front {
namespace {

using ir::Value;
using ir::Values;

// A callee is lowered for another set of constants while it is within either of these.
constexpr size_t kFreeInstances = 3;
constexpr size_t kFreeInstructions = 2000;

}  // namespace

void Arguments::pass(Value*& value) {
  if (value != nullptr && value->type == ir::Type::Bool && value->isConstant()) return passOrFix(value);
  describe(value != nullptr ? static_cast<uint64_t>(value->type) + 1 : 0);
  if (value != nullptr) values_.push_back(&value);
}

// Equal constants are one Value.
void Arguments::passOrFix(Value*& value) {
  if (value != nullptr && value->isConstant()) return describe(value);
  pass(value);
}

void Arguments::passAlone(Value*& value) {
  describe(value);
  passOrFix(value);
}

Calls::Called Calls::call(const void* callee, const std::string& name, const Arguments& arguments, const Body& body) {
  std::vector<uint64_t> general = arguments.shape_;
  general.insert(general.begin(), {Arguments::word(callee), general.size()});
  std::vector<uint64_t> special = general;
  std::vector<Value**> unknown;
  for (Value** value : arguments.values_) {
    special.push_back((*value)->isConstant() ? Arguments::word(*value) : 0);
    if (!(*value)->isConstant()) unknown.push_back(value);
  }

  Spent& spent = spent_[callee];
  const bool hasConstants = unknown.size() != arguments.values_.size();
  const bool mayAfford =
      folds_ || spent.reliesOnConstants || spent.instances < kFreeInstances || spent.instructions < kFreeInstructions;
  const bool specialises = hasConstants && (mayAfford || instances_.contains(special));
  const std::vector<Value**>& passed = specialises ? unknown : arguments.values_;
  Values given;
  for (Value** value : passed) given.push_back(*value);

  Instance& instance = instances_[specialises ? special : general];
  if (instance.function == nullptr || !instance.reusable) {
    const size_t before = b_.kernel().instCount();
    const size_t earlierReliances = reliances_;
    instance = lower(name, passed, body);
    byFunction_[instance.function] = &instance;
    for (size_t i = 0; i < passed.size(); ++i) *passed[i] = given[i];
    if (specialises) {
      ++spent.instances;
      spent.instructions += b_.kernel().instCount() - before;
      spent.reliesOnConstants |= reliances_ != earlierReliances;
    }
  }
  if (specialises && spent.reliesOnConstants) relyOnConstant();
  return emitCall(instance, given);
}

Calls::Instance Calls::lower(const std::string& name, const std::vector<Value**>& passed, const Body& body) {
  std::vector<ir::Type> types;
  for (Value** value : passed) types.push_back((*value)->type);
  const size_t firstVariable = b_.kernel().variables.size();
  const Location location = b_.location;
  Instance instance;
  std::vector<size_t> returned;
  instance.function = b_.function(name, types, {}, [&](ir::Inst* function) {
    for (size_t i = 0; i < passed.size(); ++i) *passed[i] = function->parameters[i];
    instance.results = body(*function);
    Values computed;
    for (size_t i = 0; i < instance.results.size(); ++i) {
      Value* result = instance.results[i];
      if (result->isConstant() || result->def == function) continue;
      returned.push_back(i);
      computed.push_back(result);
    }
    return computed;
  });
  for (size_t i = 0; i < returned.size(); ++i) instance.results[returned[i]] = instance.function->results[i];
  b_.location = location;
  claimVariables(firstVariable, instance.function->object);
  return instance;
}

Calls::Called Calls::emitCall(const Instance& instance, const Values& arguments) {
  ir::Inst* function = instance.function;
  const bool isEmpty = function->regions[0].size() == 1;
  const Values returned = isEmpty ? Values{} : b_.call(function, arguments);
  std::unordered_map<const Value*, Value*> outside;
  for (size_t i = 0; i < arguments.size(); ++i) outside[function->parameters[i]] = arguments[i];
  for (size_t i = 0; i < returned.size(); ++i) outside[function->results[i]] = returned[i];
  Called called = {function, instance.results};
  for (Value*& result : called.results) {
    if (!result->isConstant()) result = outside.at(result);
  }
  return called;
}

void Calls::claimVariables(size_t first, std::optional<uint32_t> function) {
  std::vector<ir::Variable>& variables = b_.kernel().variables;
  claimed_.resize(variables.size());
  for (size_t i = first; i < variables.size(); ++i) {
    if (!claimed_[i] && variables[i].space == ir::Space::Private) variables[i].localTo = function;
    claimed_[i] = true;
  }
}

void Calls::addLasting(const std::function<void()>& add) {
  const size_t first = b_.kernel().variables.size();
  add();
  claimVariables(first, std::nullopt);
}

bool Calls::isLasting(uint32_t variable) const {
  return variable < claimed_.size() && claimed_[variable] && !b_.kernel().variables[variable].localTo;
}

void Calls::takeResult(const ir::Inst* function, uint32_t firstVariable, uint32_t count) {
  byFunction_.at(function)->reusable = false;
  for (uint32_t i = firstVariable; i < firstVariable + count; ++i) {
    b_.kernel().variables[i].localTo.reset();
    claimed_[i] = false;
  }
}

}  // namespace wavelane::front
