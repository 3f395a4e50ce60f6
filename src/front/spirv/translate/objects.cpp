#include "front/spirv/translate/objects.h"

#include <fmt/core.h>

#include <algorithm>

namespace wavelane::spirv_reader {

void Objects::define(const Instruction& inst, Values scalars) {
  const Type& type = types_[inst.type];
  if (scalars.size() != type.scalars) c_.fail(fmt::format("the operands of {} do not suit its result", inst.name()));
  define(inst.result, {&type, std::move(scalars)});
}

const Object& Objects::operator[](Id id) {
  if (const auto deferred = deferred_.extract(id)) deferred.mapped()();
  const auto found = objects_.find(id);
  if (found == objects_.end()) c_.fail(fmt::format("%{} has no value here", id));
  c_.spend(found->second.scalars.size() / 4);
  return found->second;
}

const Values& Objects::data(Id id) {
  const Object& found = (*this)[id];
  if (!found.isData()) c_.unsupported("a pointer, image or sampler that is chosen, stored or returned at run time");
  return found.scalars;
}

const Values& Objects::dataOfType(Id id, const Type* type) {
  if ((*this)[id].type != type) c_.invalid(fmt::format("%{} has the wrong type here", id));
  return data(id);
}

Value* Objects::scalar(Id id) {
  const Values& scalars = data(id);
  if (scalars.empty()) c_.invalid(fmt::format("%{} has the wrong type here", id));
  return scalars[0];
}

uint32_t Objects::number(Id id) {
  const Value* value = scalar(id);
  if (!value->isConstant()) c_.fail(fmt::format("%{} must be a constant", id));
  return static_cast<uint32_t>(std::min<uint64_t>(value->bits, UINT32_MAX));
}

}  // namespace wavelane::spirv_reader
