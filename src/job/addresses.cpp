#include "job/addresses.h"

#include <set>

namespace wavelane::job {
namespace {

std::string trimmed(std::string_view text) {
  const size_t first = text.find_first_not_of(' ');
  return first == std::string_view::npos ? "" : std::string(text.substr(first, text.find_last_not_of(' ') + 1 - first));
}

void collect(const std::vector<Address>& addresses, std::set<ResourceId>& into) {
  for (const Address& address : addresses) into.insert(address.resource);
}

void collect(const std::vector<Step>& steps, std::set<ResourceId>& into) {
  for (const Step& step : steps) {
    if (const auto* repeat = std::get_if<Repeat>(&step.action)) collect(repeat->steps, into);
    if (const auto* dispatch = std::get_if<Dispatch>(&step.action)) {
      for (const Setting& setting : dispatch->settings) collect(setting.addresses, into);
    }
  }
}

}  // namespace

std::optional<Address> parseAddress(const Node& node, const FindResource& find) {
  if (node.kind != Node::Kind::Scalar || node.truth() || Number::parse(node.text)) return std::nullopt;
  if (const std::optional<ResourceId> whole = find(node.text)) return Address{*whole, node.place};
  const size_t sign = node.text.find_last_of("+-");
  if (sign == std::string::npos) return std::nullopt;
  const std::optional<ResourceId> resource = find(trimmed(std::string_view(node.text).substr(0, sign)));
  if (!resource) return std::nullopt;
  Node bytes = node;
  bytes.text = trimmed(std::string_view(node.text).substr(sign + 1));
  const int64_t distance = bytes.whole();
  return Address{*resource, node.place, node.text[sign] == '-' ? -distance : distance};
}

std::vector<Number> withAddresses(const Setting& setting, const DataType& type, const Locate& locate) {
  if (setting.addresses.empty()) return setting.values;
  const std::vector<Field> fields = fieldsOf(type);
  std::vector<Number> numbers;
  auto next = setting.addresses.begin();
  for (size_t i = 0; i < setting.values.size(); ++i) {
    if (next == setting.addresses.end() || next->at != i) {
      numbers.push_back(setting.values[i]);
      continue;
    }
    const uint64_t address = locate(*next);
    const ScalarType scalar = numbers.size() < fields.size() ? fields[numbers.size()].scalar : ScalarType::UInt64;
    if (scalar == ScalarType::UInt64 || scalar == ScalarType::Int64) {
      numbers.emplace_back(address);
    } else if (scalar == ScalarType::UInt32) {
      numbers.insert(numbers.end(), {address & UINT32_MAX, address >> 32});
    } else {
      next->place.fail("an address needs a 64-bit integer or a uint2, but '{}' is a {}", setting.name, nameOf(type));
    }
    ++next;
  }
  return numbers;
}

std::vector<ResourceId> addressedResources(const Job& job) {
  std::set<ResourceId> all;
  for (const ResourceSpec& spec : job.resources) collect(spec.addresses, all);
  for (const Setting& setting : job.settings) collect(setting.addresses, all);
  collect(job.steps, all);
  return {all.begin(), all.end()};
}

}  // namespace wavelane::job
