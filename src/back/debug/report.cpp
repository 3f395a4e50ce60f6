#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <tuple>

#include "back/debug/debug_output.h"
#include "ir/evaluate.h"
#include "process/modes.h"
#include "support/diagnostics.h"

namespace wavelane::debug {
namespace {

constexpr size_t kMaxFieldBytes = 512;

/// `flags` is the conversion without its length and letter, such as "%08".
std::string convert(std::string flags, char letter, ir::Type type, uint64_t bits) {
  const bool isSigned = std::string_view("di").find(letter) != std::string_view::npos;
  const int64_t integer = type == ir::Type::Bool ? static_cast<int64_t>(bits) : ir::signExtend(type, bits);
  char text[kMaxFieldBytes] = {};
  if (std::string_view("diuxXoc").find(letter) == std::string_view::npos) {
    const double value = isFloat(type) ? ir::floatValue(type, bits) : static_cast<double>(integer);
    // Devices disagree on the sign of a NaN.
    std::snprintf(text, sizeof text, (flags + letter).c_str(), std::isnan(value) ? std::copysign(value, 1.0) : value);
  } else if (letter == 'c') {
    std::snprintf(text, sizeof text, (flags + letter).c_str(), static_cast<int>(bits & 0xFF));
  } else {
    std::snprintf(text, sizeof text, (flags + "ll" + letter).c_str(), isSigned ? static_cast<uint64_t>(integer) : bits);
  }
  return text;
}

}  // namespace

std::string format(std::string_view format, std::span<const ir::Type> types, std::span<const uint64_t> arguments) {
  const process::StandardLocale locale;
  std::string text;
  size_t used = 0;
  for (size_t at = 0; at < format.size(); ++at) {
    if (format[at] != '%' || format.substr(at, 2) == "%%") {
      text += format[at];
      at += format[at] == '%' ? 1 : 0;
      continue;
    }
    const size_t flagsEnd = std::min(format.find_first_not_of("+- #0123456789.", at + 1), format.size());
    const size_t letter = std::min(format.find_first_not_of("hlz", flagsEnd), format.size());
    const bool known =
        letter < format.size() && std::string_view("diuxXocfFeEgGaA").find(format[letter]) != std::string_view::npos;
    if (!known || used == arguments.size() || flagsEnd - at > 8) {
      text += '%';
      continue;
    }
    text += convert(std::string(format.substr(at, flagsEnd - at)), format[letter], types[used], arguments[used]);
    ++used;
    at = letter;
  }
  return text;
}

std::string nameThread(Size3 groupSize, Size3 group, uint32_t thread) {
  const auto [x, y, z] = splitIndex(thread, groupSize);
  return fmt::format("thread ({}, {}, {}) of group ({}, {}, {})", x, y, z, group[0], group[1], group[2]);
}

uint32_t Catalog::add(const ir::Kernel& kernel, const ir::Inst& inst) {
  Message message{inst.op == ir::Op::AssertFailed, kernel.messages[inst.object], {}, inst.location};
  for (const ir::Value* argument : inst.operands) message.arguments.push_back(argument->type);
  messages.push_back(std::move(message));
  return static_cast<uint32_t>(messages.size() - 1);
}

Report Catalog::report(std::span<const Record> records, bool complete) const {
  std::vector<const Record*> ordered;
  for (const Record& record : records) ordered.push_back(&record);
  std::ranges::sort(ordered, {},
                    [](const Record* r) { return std::tuple(r->group[2], r->group[1], r->group[0], r->thread, r); });
  Report report;
  std::vector<Location> failed;
  for (const Record* record : ordered) {
    const Message& message = messages[record->message];
    const auto seen = message.assertion ? std::ranges::find(failed, message.location) : failed.end();
    if (seen != failed.end()) {
      ++report.findings[static_cast<size_t>(seen - failed.begin())].count;
      continue;
    }
    const std::string text = format(message.format, message.arguments, record->arguments);
    if (!message.assertion) {
      report.printed += text;
      continue;
    }
    failed.push_back(message.location);
    const std::string sentence =
        fmt::format("assertion failed in {}{}{}", nameThread(groupSize, record->group, record->thread),
                    text.empty() ? "" : ": ", text);
    report.findings.push_back({describe(*sources, Severity::Error, message.location, sentence), FindingKind::Assert});
  }
  if (!complete) report.printed += "(a dispatch has limited room for printf and assert; the rest was lost)\n";
  return report;
}

}  // namespace wavelane::debug
