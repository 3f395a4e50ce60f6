#include "outcome/junit.h"

#include <fmt/core.h>

#include <algorithm>

#include "outcome/json.h"

namespace wavelane {
namespace {

/// XML has no way to write most control characters, U+FFFE or U+FFFF, so they become U+FFFD. A parser would change a
/// plain tab or carriage return, or a line feed in an attribute.
std::string escaped(const std::string& text, bool inAttribute = true) {
  const std::string utf8 = asUtf8(text);
  std::string xml;
  for (std::string_view rest = utf8; !rest.empty();) {
    const char letter = rest[0];
    const bool isNoncharacter = rest.starts_with("\xEF\xBF\xBE") || rest.starts_with("\xEF\xBF\xBF");
    if (std::string_view("&<>\"\t\r").find(letter) != std::string_view::npos || (letter == '\n' && inAttribute)) {
      xml += fmt::format("&#{};", static_cast<int>(letter));
    } else if (isNoncharacter || (static_cast<unsigned char>(letter) < ' ' && letter != '\n')) {
      xml += "\xEF\xBF\xBD";
    } else {
      xml += letter;
    }
    rest.remove_prefix(isNoncharacter ? 3 : 1);
  }
  return xml;
}

std::string testCase(const Outcome& test) {
  std::string body;
  if (test.status() != kSuccess) {
    body = fmt::format("<{0} message=\"{1}\">{2}</{0}>", test.status() == kFailure ? "failure" : "error",
                       escaped(test.summary()), escaped(test.messages(Severity::Warning), false));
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

}  // namespace wavelane
