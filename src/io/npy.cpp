// NumPy's file format: a header that is a Python dictionary, then the numbers.
#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "io/codecs.h"
#include "io/columns.h"

namespace wavelane::io {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
/// In the order of Number.
constexpr std::string_view kTypeCodes[] = {"i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"};
constexpr size_t kMaxHeaderBytes = 1 << 20;
constexpr size_t kMaxAxes = 32;
constexpr size_t kMaxRecordNumbers = 4096;
constexpr size_t kMaxNameBytes = 128;
constexpr unsigned kMaxRecordDepth = 16;

size_t limited(size_t count, size_t factor) {
  checkArrayBytes(static_cast<double>(count) * static_cast<double>(factor));
  return count * factor;
}

size_t elementCount(const std::vector<size_t>& shape) {
  size_t count = 1;
  for (const size_t length : shape) count = limited(count, length);
  return count;
}

/// A number within an element. A plain array's element has one, and a record several.
struct Column {
  Number type;
  bool bigEndian;
  size_t offset;
  std::string name;  ///< In a record, as a shader would name it.
};

struct Header {
  std::vector<Column> columns;
  size_t elementBytes = 0;
  bool isRecord = false;
  bool isBool = false;
  bool fortranOrder = false;
  std::vector<size_t> shape;
  std::string leftOut;  ///< As in Array.
};

class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : text_(text) {}

  Header parse() {
    bool hasShape = false;
    expect("{");
    items("}", [&] {
      const std::string_view key = quoted();
      expect(":");
      if (key == "descr") {
        type(0);
      } else if (key == "shape") {
        header_.shape = shape();
        hasShape = true;
      } else {
        header_.fortranOrder = key == "fortran_order" && accept("True");
        if (!header_.fortranOrder) expect("False");
      }
    });
    if (!hasShape || header_.columns.empty()) malformed();
    return header_;
  }

 private:
  [[noreturn]] static void malformed() { throw InputError("its .npy header is malformed"); }

  bool accept(std::string_view token) {
    text_.remove_prefix(std::min(text_.find_first_not_of(" \t\r\n"), text_.size()));
    const bool found = text_.starts_with(token);
    if (found) text_.remove_prefix(token.size());
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token)) malformed();
  }

  template <class Item>
  void items(std::string_view closer, const Item& item) {
    while (!accept(closer)) {
      item();
      if (!accept(",")) return expect(closer);
    }
  }

  std::string_view quoted() {
    const char quote = accept("\"") ? '"' : '\'';
    if (quote == '\'') expect("'");
    const size_t end = text_.find(quote);
    if (end == std::string_view::npos) malformed();
    return std::exchange(text_, text_.substr(end + 1)).substr(0, end);
  }

  static size_t takeCount(std::string_view& text) {
    size_t count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error != std::errc()) malformed();
    text.remove_prefix(end - text.data());
    return limited(count, 1);
  }

  std::vector<size_t> shape() {
    std::vector<size_t> lengths;
    expect("(");
    items(")", [&] {
      lengths.push_back(takeCount(text_));
      accept("L");
    });
    if (lengths.size() > kMaxAxes) throw InputError("the array has over 32 axes");
    return lengths;
  }

  void type(unsigned depth) {
    if (!accept("[")) return plainType(quoted());
    if (depth == kMaxRecordDepth) throw InputError("its records are nested over 16 deep");
    header_.isRecord = true;
    items("]", [&] { field(depth); });
  }

  void plainType(std::string_view code) {
    const bool bigEndian = code.starts_with('>');
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    if (header_.isRecord && code.starts_with('V')) {
      code.remove_prefix(1);
      header_.elementBytes += takeCount(code);
      return;
    }
    const auto* found = std::ranges::find(kTypeCodes, code == "b1" ? "u1" : code);
    if (found == std::end(kTypeCodes)) {
      refuse("its dtype '{}' is not an integer, a bool, or a float of up to 64 bits", code);
    }
    header_.isBool = code == "b1" && !header_.isRecord;
    const auto number = static_cast<Number>(found - kTypeCodes);
    addColumn({number, bigEndian, header_.elementBytes});
    header_.elementBytes += sizeOf(number);
  }

  void addColumn(const Column& column) {
    if (header_.columns.size() == kMaxRecordNumbers) throw InputError("its records hold over 4096 numbers");
    header_.columns.push_back(column);
  }

  /// (name, type) or (name, type, shape)
  void field(unsigned depth) {
    const size_t firstColumn = header_.columns.size();
    const size_t start = header_.elementBytes;
    expect("(");
    const std::string name(quoted().substr(0, kMaxNameBytes));
    expect(",");
    type(depth + 1);
    const size_t count = accept(",") ? elementCount(shape()) : 1;
    expect(")");
    if (count == 0) malformed();

    const size_t columns = header_.columns.size() - firstColumn;
    const size_t bytes = header_.elementBytes - start;
    header_.elementBytes = start + limited(bytes, count);
    for (size_t index = 0; index < (count - 1) * columns; ++index) {
      Column next = header_.columns[firstColumn + index];
      next.offset += bytes;
      addColumn(next);
    }
    for (size_t index = 0; index < count * columns; ++index) {
      std::string& inner = header_.columns[firstColumn + index].name;
      inner = inner.empty()
                  ? name + componentName(index, count)
                  : fmt::format("{}{}.{}", name, count > 1 ? fmt::format("[{}]", index / columns) : "", inner);
    }
  }

  /// A few plain numbers are taken for a vector.
  static std::string componentName(size_t index, size_t count) {
    if (count == 1) return {};
    return count <= 4 ? fmt::format(".{}", "xyzw"[index % count]) : fmt::format("[{}]", index);
  }

  std::string_view text_;
  Header header_;
};

Header takeHeader(Contents& contents) {
  if (!kMagic.starts_with(textOf(contents).substr(0, kMagic.size()))) throw InputError("it is not a NumPy .npy file");
  const auto start = take<std::array<uint8_t, 8>>(contents);
  const size_t headerBytes = start[6] == 1 ? take<uint16_t>(contents) : take<uint32_t>(contents);
  if (headerBytes > kMaxHeaderBytes) throw InputError("its header is over the limit of 1 MiB");
  return HeaderParser(textOf(takeBytes(contents, headerBytes))).parse();
}

/// A record becomes a last axis.
std::vector<size_t> shapeOf(const Header& header) {
  std::vector<size_t> shape = header.shape;
  if (header.isRecord) shape.push_back(header.columns.size());
  return shape;
}

void chooseColumns(Header& header, std::span<const std::string> fields) {
  std::vector<std::string> names;
  for (const Column& column : header.columns) names.push_back(column.name);
  const auto chosen = columnsByName(names, fields);
  if (!chosen) return;
  header.leftOut = otherColumns(names, *chosen);
  const std::vector<Column> all = std::exchange(header.columns, {});
  for (const size_t column : *chosen) header.columns.push_back(all[column]);
}

/// From the first axis varying fastest to the last.
Bytes reorder(Contents data, const std::vector<size_t>& shape, size_t elementBytes) {
  std::vector<size_t> strides(shape.size(), elementBytes);
  for (size_t axis = 1; axis < shape.size(); ++axis) strides[axis] = strides[axis - 1] * shape[axis - 1];
  std::vector<size_t> position(shape.size());
  Bytes ordered(data.size());
  for (size_t to = 0, from = 0; to < ordered.size(); to += elementBytes) {
    std::memcpy(&ordered[to], &data[from], elementBytes);
    for (size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++position[axis] < shape[axis]) break;
      from -= strides[axis] * std::exchange(position[axis], 0);
    }
  }
  return ordered;
}

Array columnOf(Contents data, size_t elementBytes, const Column& column) {
  const size_t size = sizeOf(column.type);
  Array array{.type = column.type, .bytes = Bytes(data.size() / elementBytes * size)};
  for (size_t index = 0; index < array.count(); ++index) {
    const std::span number = std::span(array.bytes).subspan(index * size, size);
    std::memcpy(number.data(), &data[index * elementBytes + column.offset], size);
    if (column.bigEndian) std::ranges::reverse(number);
  }
  return array;
}

/// A record's numbers keep their type if they share one.
Array flatten(Contents data, const Header& header) {
  const std::vector<Column>& columns = header.columns;
  Number type = columns[0].type;
  if (std::ranges::any_of(columns, [&](const Column& column) { return column.type != type; })) type = Number::Float64;
  const size_t size = sizeOf(type);
  const size_t count = data.size() / header.elementBytes;
  Array array{type, shapeOf(header), Bytes(limited(count, columns.size() * size))};
  array.leftOut = header.leftOut;

  for (size_t index = 0; index < columns.size(); ++index) {
    if (header.isRecord) array.columns.push_back(columns[index].name);
    Array column = columnOf(data, header.elementBytes, columns[index]);
    const Bytes original = column.type != type && sizeOf(column.type) == 8 ? column.bytes : Bytes();
    column = convert(std::move(column), type);
    if (!original.empty() && convert(column, columns[index].type).bytes != original) {
      throw InputError("its records mix types, and hold a 64-bit integer that a double cannot");
    }
    for (size_t row = 0; row < count; ++row) {
      std::memcpy(&array.bytes[(row * columns.size() + index) * size], &column.bytes[row * size], size);
    }
  }
  return array;
}

}  // namespace

std::vector<size_t> shapeOfNpy(Contents start) { return shapeOf(takeHeader(start)); }

Array decodeNpy(Contents contents, std::span<const std::string> fields) {
  Header header = takeHeader(contents);
  if (header.isRecord) chooseColumns(header, fields);
  Contents data = contents;
  const size_t bytes = limited(elementCount(header.shape), header.elementBytes);
  if (data.size() < bytes) {
    refuse("{}: it has {} of its {} bytes of data", kTruncated, data.size(), bytes);
  }
  data = data.first(bytes);
  Bytes reordered;
  if (header.fortranOrder) data = reordered = reorder(data, header.shape, header.elementBytes);
  if (header.isRecord || header.columns[0].bigEndian) return flatten(data, header);
  return {header.columns[0].type, header.shape, Bytes(data.begin(), data.end()), {}, header.isBool};
}

Bytes encodeNpy(const Array& array) {
  constexpr size_t kAlignment = 64;
  std::string header = std::string("{'descr': '") + (sizeOf(array.type) == 1 ? '|' : '<') +
                       std::string(kTypeCodes[static_cast<size_t>(array.type)]) +
                       "', 'fortran_order': False, 'shape': (";
  for (const size_t length : array.shape) header += std::to_string(length) + ", ";
  header += "), }";
  const std::string start = std::string(kMagic) + '\1' + '\0';
  while ((start.size() + sizeof(uint16_t) + header.size() + 1) % kAlignment != 0) header += ' ';
  header += '\n';

  const auto headerBytes = static_cast<uint16_t>(header.size());
  Bytes file;
  append(file, start.data(), start.size());
  append(file, &headerBytes, sizeof(headerBytes));
  append(file, header.data(), header.size());
  append(file, array.bytes.data(), array.bytes.size());
  return file;
}

}  // namespace wavelane::io
