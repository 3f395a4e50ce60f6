#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "fuzz/parsers.h"

namespace wavelane::fuzz {
namespace {

std::string damage(std::string text, std::mt19937& random) {
  const size_t at = random() % text.size();
  const size_t length = 1 + random() % 12;
  switch (random() % 4) {
    case 0: return text.substr(0, at);
    case 1: return text.erase(at, length);
    case 2: return text.replace(at, length, text.substr(random() % text.size(), length));
    default: text[at] = static_cast<char>(text[at] ^ 1 << random() % 8);
  }
  return text;
}

TEST(Parsers, RefuseOrAcceptDamagedInput) {
  for (const Parser& parser : parsers()) {
    const std::vector<std::string> samples = parser.samples();
    EXPECT_TRUE(std::ranges::any_of(samples, [&](const std::string& sample) { return parser.accepts(sample); }))
        << parser.name;
    std::mt19937 random(1);
    for (size_t round = 0; round < 1000; ++round) {
      const std::string input = damage(samples[round % samples.size()], random);
      EXPECT_NO_THROW(parser.accepts(input)) << parser.name << ", round " << round;
    }
  }
}

}  // namespace
}  // namespace wavelane::fuzz
