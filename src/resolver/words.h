// The words for numbers, formats and samplers that job files, the command line and Python share. A function that gives
// no optional throws InputError for a wrong word, and names the `key` that it was given for.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wavelane/data.h"
#include "wavelane/format.h"
#include "wavelane/sampler.h"

namespace wavelane::resolver {

/// As Number::parse, and also YAML's .inf and .nan, and HLSL's 0.5f and 7u.
std::optional<Number> parseNumber(std::string_view word);

/// `found` says what was given. The key may be empty.
[[noreturn]] void refuseValue(std::string_view key, std::string_view wanted, std::string_view found);
[[noreturn]] void refuseKey(std::string_view key, std::span<const std::string_view> known);

Number numberOf(std::string_view key, std::string_view word);
uint32_t wholeOf(std::string_view key, std::string_view word, uint32_t least = 0);
/// Which of the choices the word is, in any case.
size_t choiceOf(std::string_view key, std::string_view word, std::span<const std::string_view> choices);
/// One to three whole numbers; the rest are 1.
Size3 sizesOf(std::string_view key, std::span<const std::string> words);
Format formatNamed(const std::string& name);

/// In the order of Component.
inline constexpr std::string_view kComponentLetters = "rgba01";
/// From four of those letters.
Swizzle swizzleNamed(std::string_view word);

/// In the order in which to set them, as the later ones refine `filter`.
std::span<const std::string_view> samplerKeys();
/// Each as "key: value", which together give that sampler.
std::vector<std::string> keysOf(const Sampler& sampler);
void setSamplerKey(Sampler& sampler, std::string_view key, std::span<const std::string> words);

}  // namespace wavelane::resolver
