#include <gmock/gmock.h>

#include "differential/compare.h"
#include "differential/reduce.h"

namespace wavelane::differential {
namespace {

TEST(Differential, DevicesAgreeOnGeneratedShaders) {
  const std::vector<std::string> targets = {"cpu128", "cpu256", "cpu512", "gpu"};
  for (size_t first = 0; first < targets.size(); ++first) {
    Comparer comparer({targets[first]});
    for (uint64_t seed = first; seed < 80; seed += targets.size()) {
      const Failure failure = comparer.compare(generate(seed, Dialect::Direct3D));
      EXPECT_EQ(failure.target, "") << "seed " << seed << ": " << failure.message;
    }
  }
}

TEST(Differential, GlslangAgreesOnPortableShaders) {
  Comparer comparer({"glslang"});
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const Failure failure = comparer.compare(generate(seed, Dialect::Portable));
    EXPECT_EQ(failure.target, "") << "seed " << seed << ": " << failure.message;
  }
}

TEST(Differential, ReductionKeepsOnlyWhatFails) {
  Comparer comparer({});
  const auto fails = [&](const Shader& shader) {
    return shader.source().find("InterlockedXor") != std::string::npos && comparer.compare(shader).target.empty();
  };
  uint64_t seed = 0;
  while (!fails(generate(seed, Dialect::Portable))) ASSERT_LT(++seed, 200U);
  const Shader reduced = reduce(generate(seed, Dialect::Portable), fails);
  EXPECT_TRUE(fails(reduced));
  EXPECT_LT(std::ranges::count(reduced.source(), '\n'), 14) << reduced.source();
}

}  // namespace
}  // namespace wavelane::differential
