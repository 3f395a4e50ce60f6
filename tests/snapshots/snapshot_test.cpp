// Each .ir file here names a pass on its first line, gives a kernel, and then shows what the pass makes of it.
// `make snapshots` rewrites the last part of every file; read the diff before you commit it.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "ir/text.h"
#include "ir/validate.h"
#include "snapshots/named_passes.h"

namespace wavelane::snapshots {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPassPrefix = "; pass: ";
constexpr std::string_view kDivider = "; ---- becomes\n";

std::vector<fs::path> allSnapshots() {
  std::vector<fs::path> paths;
  for (const fs::path& path : fs::recursive_directory_iterator("tests/snapshots")) {
    if (path.extension() == ".ir") paths.push_back(path);
  }
  std::ranges::sort(paths);
  return paths;
}

std::string contentsOf(const fs::path& path) { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }

std::string passNamedBy(const std::string& text) {
  return text.substr(kPassPrefix.size(), text.find('\n') - kPassPrefix.size());
}

class Snapshot : public testing::TestWithParam<fs::path> {};

TEST_P(Snapshot, Holds) {
  const std::string text = contentsOf(GetParam());
  ASSERT_TRUE(text.starts_with(kPassPrefix));
  const std::string input = text.substr(0, text.find(kDivider));
  ir::Kernel kernel = ir::parse(input, GetParam());
  ir::validate(kernel);
  namedPasses().at(passNamedBy(text))(kernel);
  ir::validate(kernel);
  const std::string output = ir::print(kernel);
  EXPECT_EQ(ir::print(ir::parse(output)), output);

  const std::string current = input + std::string(kDivider) + output;
  if (std::getenv("WAVELANE_UPDATE_SNAPSHOTS") != nullptr) {
    std::ofstream(GetParam()) << current;
  } else {
    EXPECT_EQ(text, current);
  }
}

INSTANTIATE_TEST_SUITE_P(, Snapshot, testing::ValuesIn(allSnapshots()),
                         [](const auto& test) { return test.param.stem().string(); });

TEST(Snapshots, CoverEveryNamedPass) {
  auto uncovered = namedPasses();
  for (const fs::path& path : allSnapshots()) uncovered.erase(passNamedBy(contentsOf(path)));
  for (const auto& [name, pass] : uncovered) ADD_FAILURE() << name << " has no snapshot";
}

}  // namespace
}  // namespace wavelane::snapshots
