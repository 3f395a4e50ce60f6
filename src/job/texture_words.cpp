#include "job/texture_words.h"

#include <algorithm>
#include <cmath>

#include "texel/limits.h"

namespace wavelane::job {
namespace {

constexpr std::string_view kSamplerKeys[] = {"filter",  "min_filter", "mag_filter",     "mip_filter",
                                             "address", "compare",    "border",         "lod_bias",
                                             "min_lod", "max_lod",    "max_anisotropy", "reduction"};

void readFilters(const Node& node, Sampler& sampler) {
  constexpr std::string_view kStageFilters[] = {"point", "linear"};
  constexpr std::string_view kFilters[] = {"point", "linear", "anisotropic"};
  constexpr std::string_view kReductions[] = {"average", "min", "max"};
  if (const Node* filter = node.find("filter")) {
    const std::string_view word = kFilters[filter->choice(kFilters)];
    if (word == "point") sampler.minFilter = sampler.magFilter = sampler.mipFilter = Filter::Point;
    if (word == "anisotropic") sampler.maxAnisotropy = texel::kMaxAnisotropy;
  }
  for (const auto& [key, filter] : {std::pair{"min_filter", &sampler.minFilter},
                                    {"mag_filter", &sampler.magFilter},
                                    {"mip_filter", &sampler.mipFilter}}) {
    if (const Node* given = node.find(key)) *filter = static_cast<Filter>(given->choice(kStageFilters));
  }
  if (const Node* most = node.find("max_anisotropy")) {
    sampler.maxAnisotropy = most->whole(1);
    if (sampler.maxAnisotropy > texel::kMaxAnisotropy)
      most->place.fail("'max_anisotropy' is at most {}", texel::kMaxAnisotropy);
  }
  if (const Node* reduction = node.find("reduction"))
    sampler.reduction = static_cast<FilterReduction>(reduction->choice(kReductions));
}

float settingOf(const Node& node, const Number& number) {
  if (std::isnan(number.toDouble())) node.place.fail("a sampler's '{}' cannot be NaN", node.key);
  return static_cast<float>(number.toDouble());
}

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
  constexpr std::string_view kModes[] = {"wrap", "mirror", "clamp", "border", "mirror_once"};
  constexpr std::string_view kComparisons[] = {"never",   "less",      "equal",         "less_equal",
                                               "greater", "not_equal", "greater_equal", "always"};
  node.allow(kSamplerKeys);
  Sampler sampler;
  readFilters(node, sampler);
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
    for (size_t i = 0; i < 4; ++i) sampler.border[i] = settingOf(*border, colour[i % colour.size()]);
  }
  for (const auto& [key, value] :
       {std::pair{"lod_bias", &sampler.lodBias}, {"min_lod", &sampler.minLod}, {"max_lod", &sampler.maxLod}}) {
    if (const Node* given = node.find(key)) *value = settingOf(*given, given->number());
  }
  return sampler;
}

}  // namespace wavelane::job
