#include <gmock/gmock.h>

#include "texel/lower_textures.h"

namespace wavelane::texel {
namespace {

using testing::ElementsAre;

TEST(StateTables, LetOneCodeServeWhileElementsChange) {
  const BoundView bytes = {Format::R8_UNORM};
  const BoundView floats = {Format::R32_FLOAT};
  Specialization first = {{.views = {bytes, floats}}, {.views = std::vector<BoundView>(20)}};
  Specialization second = first;
  first[1].views[0] = bytes;
  first[1].views[2] = floats;
  second[1].views.assign(30, floats);
  second[1].views[29] = bytes;

  const std::vector<StateTable> tables = takeTables(first);
  takeTables(second);
  EXPECT_EQ(first, second);
  EXPECT_THAT(first[0].views, ElementsAre(bytes, floats));
  EXPECT_THAT(first[1].views, ElementsAre(floats, bytes));
  StateTable expected(21);
  expected[0] = 2;
  expected[2] = 1;
  EXPECT_THAT(tables, ElementsAre(expected));
}

}  // namespace
}  // namespace wavelane::texel
