#include "job/texture_words.h"

#include <algorithm>

namespace wavelane::job {
namespace {

constexpr std::string_view kSamplerKeys[] = {"filter",  "min_filter", "mag_filter", "mip_filter", "address",
                                             "compare", "border",     "lod_bias",   "min_lod",    "max_lod"};

}  // namespace

bool describesSampler(const Node& node) {
  return std::ranges::any_of(kSamplerKeys, [&](std::string_view key) { return node.find(key) != nullptr; });
}

Format parseFormat(const Node& node) {
  if (const auto format = findFormat(node.string())) return *format;
  std::vector<std::string> names;
  for (const FormatInfo& info : allFormats()) names.emplace_back(info.name);
  const std::string hint = suggestName(node.text, names);
  node.place.fail("there is no format '{}'{}", node.text,
                  hint.empty() ? "; formats have DXGI's names, such as R8G8B8A8_UNORM or R32_FLOAT" : hint);
}

Sampler parseSampler(const Node& node) {
  constexpr std::string_view kFilters[] = {"point", "linear"};
  constexpr std::string_view kModes[] = {"wrap", "mirror", "clamp", "border", "mirror_once"};
  constexpr std::string_view kComparisons[] = {"never",   "less",      "equal",         "less_equal",
                                               "greater", "not_equal", "greater_equal", "always"};
  node.allow(kSamplerKeys);
  Sampler sampler;
  for (const auto& [key, filter] : {std::pair{"min_filter", &sampler.minFilter},
                                    {"mag_filter", &sampler.magFilter},
                                    {"mip_filter", &sampler.mipFilter}}) {
    const Node* given = node.find(key) != nullptr ? node.find(key) : node.find("filter");
    if (given != nullptr) *filter = static_cast<Filter>(given->choice(kFilters));
  }
  if (const Node* address = node.find("address")) {
    const std::span<const Node> modes = address->list();
    if (modes.empty() || modes.size() > 3) address->place.fail("'address' takes one mode, or one for each axis");
    for (size_t axis = 0; axis < 3; ++axis) {
      sampler.address[axis] = static_cast<AddressMode>(modes[std::min(axis, modes.size() - 1)].choice(kModes));
    }
  }
  if (const Node* compare = node.find("compare"))
    sampler.comparison = static_cast<Comparison>(compare->choice(kComparisons));
  if (const Node* border = node.find("border")) {
    const std::vector<Number> colour = border->numbers();
    if (colour.size() != 1 && colour.size() != 4) border->place.fail("'border' takes one number or four");
    for (size_t i = 0; i < 4; ++i) sampler.border[i] = static_cast<float>(colour[i % colour.size()].toDouble());
  }
  for (const auto& [key, value] :
       {std::pair{"lod_bias", &sampler.lodBias}, {"min_lod", &sampler.minLod}, {"max_lod", &sampler.maxLod}}) {
    if (const Node* given = node.find(key)) *value = static_cast<float>(given->number().toDouble());
  }
  return sampler;
}

}  // namespace wavelane::job
