#include "cli/writers/cpp_structs.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/writers/identifier.h"
#include "wavelane/data.h"

namespace wavelane::cli {
namespace {

using Kind = DataType::Kind;

/// A vector as an array of scalars, and a matrix as an array of the vectors that it is stored as.
DataType asArray(const DataType& type) {
  if (type.kind != Kind::Vector && type.kind != Kind::Matrix) return type;
  const uint32_t scalar = sizeOf(type.scalar);
  const bool matrix = type.kind == Kind::Matrix;
  const uint32_t length = !matrix ? 1 : type.rowMajor ? type.columns : type.rows;
  const DataType element{
      .kind = matrix ? Kind::Vector : Kind::Scalar, .scalar = type.scalar, .columns = length, .size = length * scalar};
  return {.kind = Kind::Array,
          .count = type.rows * type.columns / length,
          .stride = matrix ? type.stride : scalar,
          .size = type.size,
          .members = {{.type = element}}};
}

class Writer {
 public:
  /// Gives the struct's name. One that has two layouts gets two names.
  std::string define(const DataType& type, const std::string& wanted) {
    const std::string body = bodyOf(type);
    std::string name = identifier(wanted);
    for (int number = 2; bodies_.contains(name) && bodies_[name] != body; ++number)
      name = fmt::format("{}{}", identifier(wanted), number);
    if (bodies_.emplace(name, body).second) {
      text_ += fmt::format("struct {0} {{\n{1}}};\nstatic_assert(sizeof({0}) == {2});\n\n", name, body, type.size);
    }
    return name;
  }

  const std::string& text() const { return text_; }

 private:
  std::string bodyOf(const DataType& type) {
    std::vector<Member> members = type.members;
    std::ranges::sort(members, {}, &Member::offset);
    std::string body;
    uint32_t end = 0;
    const auto padTo = [&](uint32_t offset) {
      if (offset > end) body += fmt::format("  std::uint8_t padding_{}[{}];\n", end, offset - end);
    };
    for (size_t i = 0; i < members.size(); ++i) {
      const Member& member = members[i];
      if (member.type.size == 0) continue;
      padTo(member.offset);
      end = member.offset;
      const uint32_t room = (i + 1 < members.size() ? members[i + 1].offset : type.size) - member.offset;
      for (const std::string& declaration : declare(member.type, identifier(member.name), room, end)) {
        body += fmt::format("  {};  // {} at {}\n", declaration, nameOf(member.type), member.offset);
      }
    }
    padTo(type.size);
    return body;
  }

  /// Of `name`, an array whose elements all have their padding.
  std::string declareArray(const DataType& element, uint32_t stride, const std::string& name) {
    uint32_t used = 0;
    std::vector<std::string> inner = declare(element, kPlaceholder, stride, used);
    if (inner.size() == 1 && used == stride)
      return inner[0].replace(inner[0].rfind(kPlaceholder), kPlaceholder.size(), name);
    if (used < stride) inner.push_back(fmt::format("std::uint8_t padding[{}]", stride - used));
    std::string fields;
    for (const std::string& field : inner) fields += field + "; ";
    return fmt::format("struct {{ {}}} {}", fields, name);
  }

  /// An array's last element has no padding, so where there is no room for it, that element is declared apart.
  /// Adds the bytes that the declarations take to `end`.
  std::vector<std::string> declare(const DataType& declared, const std::string& name, uint32_t room, uint32_t& end) {
    constexpr const char* kScalars[] = {"std::uint32_t", "std::int16_t", "std::uint16_t", "std::int32_t",
                                        "std::uint32_t", "std::int64_t", "std::uint64_t", "std::uint16_t",
                                        "float",         "double"};
    const DataType type = asArray(declared);
    if (type.kind != Kind::Array) {
      end += type.size;
      const std::string base = type.kind == Kind::Struct
                                   ? "struct " + define(type, type.name.empty() ? "Struct" : type.name)
                                   : kScalars[static_cast<size_t>(type.scalar)];
      return {base + " " + name};
    }
    const DataType& element = type.members[0].type;
    const uint32_t whole = type.count * type.stride <= room ? type.count : type.count - 1;
    std::vector<std::string> declarations;
    if (whole != 0) declarations.push_back(declareArray(element, type.stride, fmt::format("{}[{}]", name, whole)));
    end += whole * type.stride;
    if (whole == type.count) return declarations;
    std::ranges::move(declare(element, whole != 0 ? name + "_last" : name, room - whole * type.stride, end),
                      std::back_inserter(declarations));
    return declarations;
  }

  const std::string kPlaceholder = "value";
  std::map<std::string, std::string> bodies_;
  std::string text_;
};

}  // namespace

std::string cppStructs(const Program& program, std::span<const std::string> entryPoints) {
  Writer writer;
  // Of a struct's two layouts, the one that a program has arrays of keeps the plain name.
  for (const ResourceKind kind : {ResourceKind::StructuredBuffer, ResourceKind::ConstantBuffer}) {
    for (const std::string& name : entryPoints) {
      for (const ResourceInfo& resource : program.reflect(name).resources) {
        DataType type = resource.element;
        if (resource.kind != kind || type.kind != Kind::Struct || type.size == 0) continue;
        if (kind == ResourceKind::ConstantBuffer) type.size = constantBufferBytes(type);
        writer.define(type, type.name.empty() ? resource.name : type.name);
      }
    }
  }
  // In a constant buffer, a struct's size need be no multiple of its alignment.
  return fmt::format(
      "// Written by `wavelane reflect --cpp`.\n#pragma once\n\n#include <cstdint>\n\n#pragma pack(push, "
      "2)\n\n{}#pragma pack(pop)\n",
      writer.text());
}

}  // namespace wavelane::cli
