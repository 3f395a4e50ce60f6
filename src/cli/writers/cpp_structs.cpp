#include "cli/writers/cpp_structs.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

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

/// The names in one struct. Members keep their own where they can, and what is added or renamed makes way for them.
class Scope {
 public:
  explicit Scope(const std::vector<Member>& members) {
    for (const Member& member : members) {
      if (identifier(member.name) == member.name) unclaimed_.insert(member.name);
    }
    taken_ = unclaimed_;
  }
  Scope() = default;

  std::string nameOf(const Member& member) {
    return unclaimed_.erase(member.name) != 0 ? member.name : add(identifier(member.name));
  }

  std::string add(std::string name) {
    while (!taken_.insert(name).second) name += '_';
    return name;
  }

 private:
  std::set<std::string> unclaimed_;
  std::set<std::string> taken_;
};

/// A struct shares the global scope with the namespace and the types of <cstdint>.
std::string structName(const std::string& wanted) {
  const std::string name = identifier(wanted);
  const bool isOfLibrary = name.ends_with("_t") && (name.starts_with("int") || name.starts_with("uint") ||
                                                    name == "size_t" || name == "ptrdiff_t");
  return name == "std" || isOfLibrary ? name + "_" : name;
}

/// SPIR-V's names may hold anything, such as what would end a comment or continue it.
std::string forComment(std::string text) {
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~' || letter == '\\'; }, '_');
  return text;
}

class Writer {
 public:
  /// Gives the struct's name. One that has two layouts gets two names.
  std::string define(const DataType& type, const std::string& wanted) {
    const std::string body = bodyOf(type);
    std::string name = structName(wanted);
    for (int number = 2; bodies_.contains(name) && bodies_[name] != body; ++number)
      name = structName(fmt::format("{}{}", structName(wanted), number));
    guarded_.insert(name);
    if (bodies_.emplace(name, body).second) {
      text_ +=
          fmt::format("struct {0} {{\n{1}}};\nstatic_assert(sizeof(struct {0}) == {2});\n\n", name, body, type.size);
    }
    return name;
  }

  /// Another header may have a macro of any of its names, such as errno, so those are set aside meanwhile.
  std::string text() const {
    if (guarded_.empty()) return text_;
    std::string before = "// Macros of these names are set aside until the end of this file.\n";
    std::string after;
    for (const std::string& name : guarded_) {
      // The preprocessor's own word, which is never a macro.
      if (name == "defined") continue;
      before += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", name);
      after += fmt::format("#pragma pop_macro(\"{}\")\n", name);
    }
    return before + "\n" + text_ + after + "\n";
  }

 private:
  std::string bodyOf(const DataType& type) {
    std::vector<Member> members = type.members;
    std::ranges::sort(members, {}, &Member::offset);
    Scope scope(members);
    std::string body;
    uint32_t end = 0;
    const auto padTo = [&](uint32_t offset) {
      if (offset > end)
        body += fmt::format("  std::uint8_t {}[{}];\n", scope.add(fmt::format("padding_{}", end)), offset - end);
    };
    for (size_t i = 0; i < members.size(); ++i) {
      const Member& member = members[i];
      if (member.type.size == 0) continue;
      padTo(member.offset);
      end = member.offset;
      const uint32_t room = (i + 1 < members.size() ? members[i + 1].offset : type.size) - member.offset;
      const std::string name = scope.nameOf(member);
      guarded_.insert(name);
      for (const std::string& declaration : declare(member.type, name, scope, room, end)) {
        body += fmt::format("  {};  // {} at {}\n", declaration, forComment(nameOf(member.type)), member.offset);
      }
    }
    padTo(type.size);
    return body;
  }

  /// Of `name`, an array whose elements all have their padding.
  std::string declareArray(const DataType& element, uint32_t stride, const std::string& name) {
    uint32_t used = 0;
    Scope scope;
    std::vector<std::string> inner = declare(element, kPlaceholder, scope, stride, used);
    if (inner.size() == 1 && used == stride)
      return inner[0].replace(inner[0].rfind(kPlaceholder), kPlaceholder.size(), name);
    if (used < stride) inner.push_back(fmt::format("std::uint8_t padding[{}]", stride - used));
    std::string fields;
    for (const std::string& field : inner) fields += field + "; ";
    return fmt::format("struct {{ {}}} {}", fields, name);
  }

  /// An array's last element has no padding, so where there is no room for it, that element is declared apart.
  /// Adds the bytes that the declarations take to `end`.
  std::vector<std::string> declare(const DataType& declared, const std::string& name, Scope& scope, uint32_t room,
                                   uint32_t& end) {
    constexpr const char* kScalars[] = {"std::uint32_t", "std::int16_t", "std::uint16_t", "std::int32_t",
                                        "std::uint32_t", "std::int64_t", "std::uint64_t", "std::uint16_t",
                                        "float",         "double",       "std::int8_t",   "std::uint8_t"};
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
    std::ranges::move(
        declare(element, whole != 0 ? scope.add(name + "_last") : name, scope, room - whole * type.stride, end),
        std::back_inserter(declarations));
    return declarations;
  }

  const std::string kPlaceholder = "value";
  std::map<std::string, std::string> bodies_;
  std::set<std::string> guarded_;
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
  // In a constant buffer or the scalar layout, a struct's size need be no multiple of its alignment.
  return fmt::format(
      "// Written by `wavelane reflect --cpp`.\n#pragma once\n\n#include <cstdint>\n\n#pragma pack(push, "
      "1)\n\n{}#pragma pack(pop)\n",
      writer.text());
}

}  // namespace wavelane::cli
