// Runs tests in the format of llvm/offload-test-suite through Wavelane's public interface.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "execute.h"
#include "wavelane/error.h"

namespace wavelane::offload {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUsage = "usage: conformance FOLDER|FILE... [--device D] [--verbose]";

struct Arguments {
  std::vector<fs::path> tests;
  std::string device;
  bool verbose = false;
};

void addTests(const fs::path& path, std::vector<fs::path>& tests) {
  if (!fs::exists(path)) throw InputError(fmt::format("there is no file or folder '{}'\n{}", path.string(), kUsage));
  if (!fs::is_directory(path)) return tests.push_back(path);
  for (const fs::path& file : fs::recursive_directory_iterator(path)) {
    if (file.extension() == ".test" || file.extension() == ".yaml") tests.push_back(file);
  }
}

Arguments parse(std::span<char*> words) {
  Arguments arguments;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word == "--verbose") {
      arguments.verbose = true;
    } else if (word.starts_with("--device=")) {
      arguments.device = word.substr(word.find('=') + 1);
    } else if (word == "--device" && i + 1 < words.size()) {
      arguments.device = words[++i];
    } else {
      addTests(word, arguments.tests);
    }
  }
  if (arguments.tests.empty()) throw InputError(fmt::format("there are no tests to run\n{}", kUsage));
  std::ranges::sort(arguments.tests);
  return arguments;
}

void runTest(const Device& device, const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string text = contents.str();
  const TestFile test(text);
  for (const Run& run : test.runs) {
    Pipeline pipeline(run.pipeline);
    if (pipeline.comparisons.empty() && run.checkPrefix.empty()) throw Skip("it expects nothing");
    execute(device, run, test.onlyVulkan, pipeline);
    for (const Comparison& comparison : pipeline.comparisons) pipeline.compare(comparison);
    if (!run.checkPrefix.empty()) fileCheck(text, run.checkPrefix, pipeline.print());
  }
}

int runAll(const Arguments& arguments) {
  // Some tests race on purpose, so only their results count.
  const auto show = [&](const Report& report) {
    for (const Finding& finding : report.findings) {
      if (arguments.verbose) fmt::print("{}", finding.text);
    }
  };
  const Device device(arguments.device, {.onReport = show});
  size_t passed = 0;
  size_t failed = 0;
  size_t skipped = 0;
  for (const fs::path& path : arguments.tests) {
    try {
      runTest(device, path);
      ++passed;
      if (arguments.verbose) fmt::print("PASS {}\n", path.string());
    } catch (const Skip& skip) {
      ++skipped;
      fmt::print("SKIP {}: {}\n", path.string(), skip.what());
    } catch (const std::exception& error) {
      ++failed;
      const std::string_view why = error.what();
      fmt::print("FAIL {}: {}\n", path.string(), arguments.verbose ? why : why.substr(0, why.find('\n')));
    }
    std::fflush(stdout);
  }
  fmt::print("{} passed, {} failed, {} skipped\n", passed, failed, skipped);
  return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace wavelane::offload

int main(int count, char** words) try {
  return wavelane::offload::runAll(wavelane::offload::parse(std::span(words, static_cast<size_t>(count)).subspan(1)));
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return dynamic_cast<const wavelane::DeviceError*>(&error) != nullptr ? 3 : 2;
}
