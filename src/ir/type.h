#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace wavelane::ir {

enum class Type : uint8_t { Bool, I8, I16, I32, I64, F16, F32, F64 };

constexpr bool isFloat(Type type) { return type == Type::F16 || type == Type::F32 || type == Type::F64; }
constexpr bool isInteger(Type type) { return type != Type::Bool && !isFloat(type); }
constexpr unsigned bitWidth(Type type) { return std::array{1, 8, 16, 32, 64, 16, 32, 64}[static_cast<size_t>(type)]; }
constexpr unsigned byteSize(Type type) { return type == Type::Bool ? 4 : bitWidth(type) / 8; }
constexpr uint64_t allBits(Type type) { return ~uint64_t{0} >> (64 - bitWidth(type)); }

}  // namespace wavelane::ir
