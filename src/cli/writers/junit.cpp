#include "cli/writers/junit.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/writers/json.h"

namespace wavelane::cli {
namespace {

std::string escaped(const std::string& text) {
  std::string xml;
  for (const char letter : asUtf8(text)) {
    if (std::string_view("&<>\"").find(letter) != std::string_view::npos) {
      xml += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      // XML has no way to write the other control characters.
      xml += static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\t' ? ' ' : letter;
    }
  }
  return xml;
}

std::string testCase(const Outcome& test) {
  std::string body;
  if (test.status() != kSuccess) {
    body = fmt::format("<{0} message=\"{1}\">{2}</{0}>", test.status() == kFailure ? "failure" : "error",
                       escaped(test.summary()), escaped(test.messages(Severity::Warning)));
  }
  return fmt::format("    <testcase classname=\"wavelane\" name=\"{}\" time=\"{:.3f}\">{}</testcase>\n",
                     escaped(test.job), test.seconds, body);
}

}  // namespace

std::string toJunit(std::span<const Outcome> tests) {
  std::string cases;
  double seconds = 0;
  for (const Outcome& test : tests) {
    cases += testCase(test);
    seconds += test.seconds;
  }
  const auto failures = std::ranges::count(tests, kFailure, &Outcome::status);
  const auto errors = std::ssize(tests) - failures - std::ranges::count(tests, kSuccess, &Outcome::status);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"wavelane\" tests=\"{}\" failures=\"{}\" errors=\"{}\" time=\"{:.3f}\">\n{}  "
      "</testsuite>\n</testsuites>\n",
      tests.size(), failures, errors, seconds, cases);
}

}  // namespace wavelane::cli
