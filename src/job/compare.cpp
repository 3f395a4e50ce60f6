#include "job/compare.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace wavelane::job {
namespace {

constexpr size_t kShown = 8;
/// How far apart two matching rows may lie once sorted. Only values within the tolerance of each other drift apart.
constexpr size_t kWindow = 256;

/// A number's rank among those of its type, so that neighbours differ by 1.
uint64_t rankOf(ScalarType scalar, const std::byte* cell) {
  uint64_t bits = 0;
  std::memcpy(&bits, cell, sizeOf(scalar));
  const uint64_t sign = uint64_t{1} << (8 * sizeOf(scalar) - 1);
  if (isFloat(scalar)) return (bits & sign) != 0 ? sign - (bits ^ sign) : sign + bits;
  return isSigned(scalar) ? bits ^ sign : bits;
}

class Comparer {
 public:
  Comparer(const Table& first, const Table& second, const Tolerance& tolerance)
      : first_(first), second_(second), tolerance_(tolerance), result_{.rows = first.rows()} {}

  Differences inOrder() {
    for (size_t row = 0; row < first_.rows(); ++row) {
      if (matches(row, row)) continue;
      ++result_.differing;
      for (const Table::Column& column : first_.columns) {
        if (result_.earliest.size() == kShown) break;
        if (matches(row, row, column)) continue;
        const char* dot = column.name.empty() || column.name[0] == '[' ? "" : ".";
        result_.earliest.push_back({first_.rowName(row) + dot + column.name, first_.at(row, column).toString(),
                                    second_.at(row, column).toString()});
      }
    }
    return result_;
  }

  Differences inAnyOrder() {
    const std::vector<size_t> others = sortedRows(second_);
    std::vector<bool> taken(others.size());
    std::vector<size_t> unmatched;
    size_t start = 0;
    for (const size_t row : sortedRows(first_)) {
      while (start < others.size() && (taken[start] || isFarBelow(others[start], row))) ++start;
      const size_t end = std::min(start + kWindow, others.size());
      size_t at = start;
      while (at < end && (taken[at] || !matches(row, others[at]))) ++at;
      if (at < end) {
        taken[at] = true;
      } else {
        unmatched.push_back(row);
      }
    }
    result_.differing = unmatched.size();
    for (size_t at = 0; at < others.size() && result_.earliest.size() < kShown; ++at) {
      if (taken[at]) continue;
      const size_t row = unmatched[result_.earliest.size()];
      result_.earliest.push_back({first_.rowName(row), rowText(first_, row), rowText(second_, others[at])});
    }
    return result_;
  }

 private:
  static std::string rowText(const Table& table, size_t row) {
    std::string text;
    for (const Table::Column& column : table.columns)
      text += (text.empty() ? "" : ", ") + table.at(row, column).toString();
    return table.columns.size() > 1 ? "(" + text + ")" : text;
  }

  static std::vector<size_t> sortedRows(const Table& table) {
    std::vector<size_t> rows(table.rows());
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::sort(rows, [&](size_t a, size_t b) {
      for (const Table::Column& column : table.columns) {
        const auto order =
            rankOf(column.scalar, table.cell(a, column)) <=> rankOf(column.scalar, table.cell(b, column));
        if (order != 0) return order < 0;
      }
      return false;
    });
    return rows;
  }

  /// Whether a row of the second table sorts too early to match this row of the first, or any later one.
  bool isFarBelow(size_t other, size_t row) const {
    for (const Table::Column& column : first_.columns) {
      const auto order =
          rankOf(column.scalar, second_.cell(other, column)) <=> rankOf(column.scalar, first_.cell(row, column));
      if (order != 0) return order < 0 && !matches(row, other, column);
      if (isFloat(column.scalar) && tolerance_.absolute + tolerance_.relative + static_cast<double>(tolerance_.ulp) > 0)
        break;
    }
    return false;
  }

  bool matches(size_t row, size_t other) const {
    return std::ranges::all_of(first_.columns,
                               [&](const Table::Column& column) { return matches(row, other, column); });
  }

  bool matches(size_t row, size_t other, const Table::Column& column) const {
    const uint64_t rank = rankOf(column.scalar, first_.cell(row, column));
    const uint64_t otherRank = rankOf(column.scalar, second_.cell(other, column));
    const uint64_t steps = std::max(rank, otherRank) - std::min(rank, otherRank);
    if (steps == 0) return true;
    if (!isFloat(column.scalar)) {
      return !tolerance_.exactIntegers &&
             (steps <= tolerance_.ulp || static_cast<double>(steps) <= tolerance_.absolute);
    }
    const double a = first_.at(row, column).toDouble();
    const double b = second_.at(other, column).toDouble();
    if (!std::isfinite(a) || !std::isfinite(b)) return std::isnan(a) && std::isnan(b);
    const double allowed = std::max(tolerance_.absolute, tolerance_.relative * std::max(std::abs(a), std::abs(b)));
    return steps <= tolerance_.ulp || std::abs(a - b) <= allowed;
  }

  const Table& first_;
  const Table& second_;
  const Tolerance& tolerance_;
  Differences result_;
};

}  // namespace

Tolerance Tolerance::forFormat(Format format) const {
  const FormatInfo& info = formatInfo(format);
  Tolerance scaled = *this;
  if (ulp == 0 || info.integer()) return scaled;
  const int bits = std::max(info.channels[0].bits != 0 ? info.channels[0].bits : info.channels[3].bits, uint8_t{2});
  if (info.encoding == Encoding::Float || info.encoding == Encoding::SharedExponent) {
    scaled.ulp <<= bits == 32 ? 0 : bits == 16 ? 13 : 18;
  } else {
    const double step = 1 / (std::ldexp(1.0, info.encoding == Encoding::Snorm ? bits - 1 : bits) - 1);
    scaled.absolute = std::max(absolute, (static_cast<double>(ulp) + 0.25) * step);
  }
  return scaled;
}

Differences compare(const Table& first, const Table& second, const Tolerance& tolerance, bool unordered) {
  if (first.bytes == second.bytes) return {.rows = first.rows()};
  Comparer comparer(first, second, tolerance);
  return unordered ? comparer.inAnyOrder() : comparer.inOrder();
}

}  // namespace wavelane::job
