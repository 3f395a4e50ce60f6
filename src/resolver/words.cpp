#include "resolver/words.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <vector>

#include "support/diagnostics.h"
#include "support/refuse.h"
#include "support/text.h"
#include "texel/limits.h"

namespace wavelane::resolver {
namespace {

using Choices = std::span<const std::string_view>;
using Words = std::span<const std::string>;

constexpr std::string_view kSamplerKeys[] = {"filter",         "min_filter", "mag_filter", "mip_filter", "address",
                                             "compare",        "border",     "lod_bias",   "min_lod",    "max_lod",
                                             "max_anisotropy", "reduction",  "coordinates"};
// All but the first are in the order of their enumerations.
constexpr std::string_view kFilters[] = {"point", "linear", "anisotropic"};
constexpr std::string_view kStageFilters[] = {"point", "linear"};
constexpr std::string_view kReductions[] = {"average", "min", "max"};
constexpr std::string_view kCoordinates[] = {"normalized", "texels"};
constexpr std::string_view kModes[] = {"wrap", "mirror", "clamp", "border", "mirror_once"};
constexpr std::string_view kComparisons[] = {"never",   "less",      "equal",         "less_equal",
                                             "greater", "not_equal", "greater_equal", "always"};

[[noreturn]] void refuseWord(std::string_view key, std::string_view wanted, std::string_view word) {
  refuseValue(key, wanted, fmt::format("'{:.40}'", word));
}

float settingOf(std::string_view key, std::string_view word) {
  const double value = numberOf(key, word).toDouble();
  if (std::isnan(value)) refuse("a sampler's '{}' cannot be NaN", key);
  return static_cast<float>(value);
}

void setFilter(Sampler& sampler, std::string_view filter) {
  sampler.minFilter = filter == "point" ? Filter::Point : Filter::Linear;
  sampler.magFilter = sampler.minFilter;
  sampler.mipFilter = sampler.minFilter;
  sampler.maxAnisotropy = filter == "anisotropic" ? texel::kMaxAnisotropy : 1;
}

void setAddress(Sampler& sampler, Words modes) {
  if (modes.empty() || modes.size() > 3) refuse("'address' takes one mode, or one for each axis");
  for (size_t axis = 0; axis < 3; ++axis) {
    sampler.address[axis] =
        static_cast<AddressMode>(choiceOf("address", modes[std::min(axis, modes.size() - 1)], kModes));
  }
}

void setBorder(Sampler& sampler, Words colour) {
  if (colour.size() != 1 && colour.size() != 4) refuse("'border' takes one number or four");
  for (size_t channel = 0; channel < 4; ++channel)
    sampler.border[channel] = settingOf("border", colour[channel % colour.size()]);
}

}  // namespace

std::optional<Number> parseNumber(std::string_view word) {
  if (const auto number = Number::parse(word)) return number;
  std::string text(word);
  const size_t dot = text.find('.');
  if (dot <= 1 && std::isalpha(static_cast<unsigned char>(text[dot + 1])) != 0)
    return Number::parse(text.erase(dot, 1));
  if (!text.ends_with(dot != std::string::npos ? 'f' : 'u')) return std::nullopt;
  text.pop_back();
  return Number::parse(text);
}

void refuseValue(std::string_view key, std::string_view wanted, std::string_view found) {
  if (key.empty()) refuse("expected {}, not {}", wanted, found);
  refuse("'{}' takes {}, not {}", key, wanted, found);
}

void refuseKey(std::string_view key, std::span<const std::string_view> known) {
  const std::string hint = suggestName(key, {known.begin(), known.end()});
  refuse("unknown key '{}'{}", key, hint.empty() ? "; the keys here are " + joined(known) : hint);
}

Number numberOf(std::string_view key, std::string_view word) {
  const std::optional<Number> number = parseNumber(word);
  if (!number) refuseWord(key, "a number", word);
  return *number;
}

uint32_t wholeOf(std::string_view key, std::string_view word, uint32_t least) {
  const double value = parseNumber(word).value_or(-1).toDouble();
  if (value != std::trunc(value) || value < least || value > UINT32_MAX) {
    refuseWord(key, fmt::format("a whole number from {} to {}", least, UINT32_MAX), word);
  }
  return static_cast<uint32_t>(value);
}

size_t choiceOf(std::string_view key, std::string_view word, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, inLowerCase(word));
  if (found == choices.end()) refuseWord(key, "one of " + joined(choices), word);
  return found - choices.begin();
}

Size3 sizesOf(std::string_view key, Words words) {
  if (words.empty() || words.size() > 3) refuseValue(key, "one to three whole numbers", std::to_string(words.size()));
  Size3 size = {1, 1, 1};
  for (size_t axis = 0; axis < words.size(); ++axis) size[axis] = wholeOf(key, words[axis]);
  return size;
}

Format formatNamed(const std::string& name) {
  if (const auto format = findFormat(name)) return *format;
  std::vector<std::string> names;
  for (const FormatInfo& info : allFormats()) names.emplace_back(info.name);
  const std::string hint = suggestName(name, names);
  refuse("there is no format '{}'{}", name,
         hint.empty() ? "; formats have DXGI's names, such as R8G8B8A8_UNORM or R32_FLOAT" : hint);
}

Swizzle swizzleNamed(std::string_view word) {
  Swizzle swizzle{};
  const bool isValid = word.size() == swizzle.size() && word.find_first_not_of(kComponentLetters) == word.npos;
  if (!isValid) refuseWord("swizzle", "four of r, g, b, a, 0 and 1, as in bgra", word);
  for (size_t channel = 0; channel < swizzle.size(); ++channel)
    swizzle[channel] = static_cast<Component>(kComponentLetters.find(word[channel]));
  return swizzle;
}

std::span<const std::string_view> samplerKeys() { return kSamplerKeys; }

std::vector<std::string> keysOf(const Sampler& sampler) {
  const auto word = [](Choices words, auto value) { return words[static_cast<size_t>(value)]; };
  const auto [u, v, w] = sampler.address;
  const auto [red, green, blue, alpha] = sampler.border;
  std::vector<std::string> keys = {
      fmt::format("min_filter: {}", word(kStageFilters, sampler.minFilter)),
      fmt::format("mag_filter: {}", word(kStageFilters, sampler.magFilter)),
      fmt::format("mip_filter: {}", word(kStageFilters, sampler.mipFilter)),
      fmt::format("address: [{}, {}, {}]", word(kModes, u), word(kModes, v), word(kModes, w)),
      fmt::format("compare: {}", word(kComparisons, sampler.comparison)),
      fmt::format("border: [{}, {}, {}, {}]", red, green, blue, alpha),
      fmt::format("lod_bias: {}", sampler.lodBias),
      fmt::format("max_anisotropy: {}", sampler.maxAnisotropy),
      fmt::format("reduction: {}", word(kReductions, sampler.reduction)),
      fmt::format("coordinates: {}", word(kCoordinates, sampler.unnormalized))};
  if (sampler.minLod != Sampler().minLod) keys.push_back(fmt::format("min_lod: {}", sampler.minLod));
  if (sampler.maxLod != Sampler().maxLod) keys.push_back(fmt::format("max_lod: {}", sampler.maxLod));
  return keys;
}

void setSamplerKey(Sampler& sampler, std::string_view key, Words words) {
  if (std::ranges::count(kSamplerKeys, key) == 0) refuseKey(key, kSamplerKeys);
  if (key == "address") return setAddress(sampler, words);
  if (key == "border") return setBorder(sampler, words);
  if (words.size() != 1) refuseValue(key, "one value", std::to_string(words.size()));

  const std::string& word = words[0];
  if (key == "filter") setFilter(sampler, kFilters[choiceOf(key, word, kFilters)]);
  if (key == "min_filter") sampler.minFilter = static_cast<Filter>(choiceOf(key, word, kStageFilters));
  if (key == "mag_filter") sampler.magFilter = static_cast<Filter>(choiceOf(key, word, kStageFilters));
  if (key == "mip_filter") sampler.mipFilter = static_cast<Filter>(choiceOf(key, word, kStageFilters));
  if (key == "compare") sampler.comparison = static_cast<Comparison>(choiceOf(key, word, kComparisons));
  if (key == "reduction") sampler.reduction = static_cast<FilterReduction>(choiceOf(key, word, kReductions));
  if (key == "coordinates") sampler.unnormalized = choiceOf(key, word, kCoordinates) == 1;
  if (key == "lod_bias") sampler.lodBias = settingOf(key, word);
  if (key == "min_lod") sampler.minLod = settingOf(key, word);
  if (key == "max_lod") sampler.maxLod = settingOf(key, word);
  if (key == "max_anisotropy") {
    sampler.maxAnisotropy = wholeOf(key, word, 1);
    if (sampler.maxAnisotropy > texel::kMaxAnisotropy) refuse("'max_anisotropy' is at most {}", texel::kMaxAnisotropy);
  }
}

}  // namespace wavelane::resolver
