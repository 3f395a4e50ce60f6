#include "resolver/table.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "support/refuse.h"
#include "support/text.h"
#include "wavelane/texels.h"

namespace wavelane::resolver {
namespace {

constexpr size_t kMostBytesInRow = size_t{64} << 10;
constexpr size_t kMaxMixedBytes = size_t{32} << 20;

/// Whether the table's bytes are already a plain array of one type.
bool isPlain(const Table& table) {
  const ScalarType first = table.columns[0].scalar;
  return table.stride == table.columns.size() * sizeOf(first) &&
         std::ranges::all_of(table.columns,
                             [&](const Field& column) { return numberFor(column.scalar) == numberFor(first); });
}

bool fitsDouble(const Number& number) {
  return std::visit(
      [](auto value) {
        if constexpr (std::is_integral_v<decltype(value)>) {
          const uint64_t magnitude = std::cmp_less(value, 0) ? -static_cast<uint64_t>(value) : value;
          return std::countl_zero(magnitude) + std::countr_zero(magnitude) >= 64 - std::numeric_limits<double>::digits;
        }
        return true;
      },
      number.value());
}

/// Named columns say what a row is, so a row must be one element. A lone column may be a list of all the numbers.
void checkNamedColumns(const Table& table, std::span<const std::string> named) {
  const size_t numbers = table.columns.size();
  const bool isList = named.size() == 1 && std::ranges::count(table.columns, named[0], &Table::Column::name) == 0;
  if (named.empty() || named.size() == numbers || isList) return;
  if (named.size() < numbers) {
    refuse("the file has the columns {:.400}, but an element has {:.400}", joined(named), joined(table.names()));
  }
  refuse(
      "the file has the columns {:.400}, but an element has {} number{}; name the fields in the file, or choose CSV "
      "columns after a colon, as in .csv:{}",
      joined(named), numbers, numbers == 1 ? "" : "s", joined(named.last(numbers), ","));
}

template <class NumberAt>
Table withEach(const Table& table, size_t numbers, const NumberAt& numberAt) {
  if (numbers % table.columns.size() != 0) {
    refuse("{} numbers are no whole number of elements, which have {} each", numbers, table.columns.size());
  }
  const size_t bytes = numbers / table.columns.size() * table.stride;
  io::checkArrayBytes(static_cast<double>(bytes));
  io::Bytes contents(bytes);
  for (size_t index = 0; index < numbers; ++index) {
    const Table::Column& column = table.columns[index % table.columns.size()];
    numberAt(index).store(column.scalar, &contents[index / table.columns.size() * table.stride + column.offset]);
  }
  return table.with(std::move(contents));
}

}  // namespace

io::Number numberFor(ScalarType scalar) {
  using enum io::Number;
  constexpr io::Number kTypes[] = {UInt32, Int16,   UInt16,  Int32,   UInt32, Int64,
                                   UInt64, Float16, Float32, Float64, Int8,   UInt8};
  return kTypes[static_cast<size_t>(scalar)];
}

std::optional<io::Number> soleNumberOf(const DataType& type) {
  if (type.members.empty()) return numberFor(type.scalar);
  const std::optional<io::Number> first = soleNumberOf(type.members[0].type);
  for (const Member& member : std::span(type.members).subspan(1)) {
    if (soleNumberOf(member.type) != first) return std::nullopt;
  }
  return first;
}

ScalarType scalarFor(io::Number type) {
  using enum ScalarType;
  constexpr ScalarType kScalars[] = {Int8,  UInt8,  Int16,   UInt16,  Int32,  UInt32,
                                     Int64, UInt64, Float16, Float32, Float64};
  return kScalars[static_cast<size_t>(type)];
}

io::Array arrayOf(std::span<const Number> numbers, io::Number type) {
  return io::convert(Table(scalarFor(type)).with(numbers).toArray(), type);
}

Table::Table(const DataType& element) : stride(element.size) {
  if (const auto sole = soleNumberOf(element); sole && element.size > kMostBytesInRow) {
    *this = Table(scalarFor(*sole));
    return;
  }
  if (element.size > kMaxMixedBytes)
    refuse("an element of mixed types is past the limit of {} MiB", kMaxMixedBytes >> 20);
  isDeclared = true;
  std::vector<std::string> names = fieldNames(element);
  for (const Field& field : fieldsOf(element)) columns.push_back({field, std::move(names[columns.size()])});
  std::ranges::sort(columns, {}, &Field::offset);
  if (columns.empty()) refuse("its element is empty");
}

Table::Table(ScalarType scalar) : columns{{{0, scalar}}}, stride(sizeOf(scalar)) {}

Table::Table(const io::Image& image) : stride(16) {
  const FormatInfo& format = formatInfo(image.format);
  const ScalarType scalar = format.encoding == Encoding::UInt   ? ScalarType::UInt32
                            : format.encoding == Encoding::SInt ? ScalarType::Int32
                                                                : ScalarType::Float32;
  for (uint32_t channel = 0; channel < 4; ++channel) {
    if (format.channels[channel].bits != 0) columns.push_back({{4 * channel, scalar}, {"rgba"[channel]}});
  }
  if (image.kind != ResourceKind::TypedBuffer) size = image.size;
  const Format wide = *findFormat(format.integer() ? format.encoding : Encoding::Float, 32, 4);
  if (!image.bytes.empty()) bytes = convertTexels(image.format, wide, image.size, image.mip(0));
}

Table::Table(io::Number type, io::Bytes words) : Table(scalarFor(type)) {
  if (words.size() % io::sizeOf(type) != 0)
    refuse("{} bytes are no whole number of {}", words.size(), io::nameOf(type));
  bytes = io::convert({.type = type, .bytes = std::move(words)}, numberFor(scalarFor(type))).bytes;
}

std::vector<std::string> Table::names() const {
  std::vector<std::string> names;
  for (const Column& column : columns) {
    if (!column.name.empty()) names.push_back(column.name);
  }
  return names;
}

std::string Table::rowName(size_t row) const {
  if (size[0] == 0) return fmt::format("[{}]", row);
  const size_t x = row % size[0];
  const size_t y = row / size[0] % size[1];
  return size[2] > 1 ? fmt::format("[{}, {}, {}]", x, y, row / size[0] / size[1]) : fmt::format("[{}, {}]", x, y);
}

Table Table::with(io::Bytes contents) const {
  Table table(ScalarType::UInt32);
  table.columns = columns;
  table.stride = stride;
  table.isDeclared = isDeclared;
  table.size = size;
  table.bytes = std::move(contents);
  return table;
}

Table Table::with(std::span<const Number> numbers) const {
  return withEach(*this, numbers.size(), [&](size_t index) { return numbers[index]; });
}

Table Table::with(io::Array array) const {
  const size_t width = array.shape.size() > 1 ? array.count() / std::max<size_t>(array.shape[0], 1) : 1;
  if (isDeclared) checkNamedColumns(*this, array.columns);
  if (width > 1 && width % columns.size() != 0 && columns.size() % width != 0) {
    refuse("the file has {} numbers in a row, but an element has {}", width, columns.size());
  }
  if (isPlain(*this) && array.count() % columns.size() == 0)
    return with(io::convert(std::move(array), numberFor(columns[0].scalar)).bytes);
  const Table numbers(array.type, std::move(array.bytes));
  return withEach(*this, numbers.rows(), [&](size_t index) { return numbers.at(index, numbers.columns[0]); });
}

io::Array Table::toArray() const {
  const ScalarType first = columns[0].scalar;
  const bool alike = std::ranges::all_of(columns, [&](const Field& column) { return column.scalar == first; });
  const ScalarType scalar = alike ? first : ScalarType::Float64;
  io::Array array{numberFor(scalar), {rows()}};
  if (columns.size() > 1) array.shape.push_back(columns.size());
  array.columns = names();
  if (alike && isPlain(*this)) {
    array.bytes = bytes;
    return array;
  }
  array.bytes.resize(rows() * columns.size() * sizeOf(scalar));
  for (size_t i = 0; i < array.count(); ++i) {
    const Column& column = columns[i % columns.size()];
    const Number number = at(i / columns.size(), column);
    if (!alike && !fitsDouble(number))
      refuse("an element mixes types, so it is saved as doubles, and none holds {}; save it as .bin",
             number.toString());
    number.store(scalar, &array.bytes[i * sizeOf(scalar)]);
  }
  return array;
}

std::string Table::print(const std::string& name) const {
  const auto text = [&](size_t line, size_t column) {
    if (column == 0) return line == 0 ? name : rowName(line - 1);
    if (line == 0) return columns[column - 1].name.empty() ? "value" : columns[column - 1].name;
    return at(line - 1, columns[column - 1]).toString();
  };
  std::vector<size_t> widths(columns.size() + 1);
  for (size_t line = 0; line <= rows(); ++line) {
    for (size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], text(line, column).size());
    }
  }
  std::string printed;
  for (size_t line = 0; line <= rows(); ++line) {
    printed += fmt::format("{:<{}}", text(line, 0), widths[0]);
    for (size_t column = 1; column < widths.size(); ++column) {
      printed += fmt::format("  {:>{}}", text(line, column), widths[column]);
    }
    printed += '\n';
  }
  return printed;
}

}  // namespace wavelane::resolver
