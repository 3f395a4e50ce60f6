// The words of the text form that are not in the operation table, each list in the order of its enum.
#pragma once

#include <string_view>
#include <utility>

#include "ir/float_controls.h"

namespace wavelane::ir::spelling {

inline constexpr std::string_view kTypes[] = {"bool", "i8", "i16", "i32", "i64", "f16", "f32", "f64"};
inline constexpr std::string_view kScalars[] = {"bool", "i16", "u16", "i32", "u32", "i64",
                                                "u64",  "f16", "f32", "f64", "i8",  "u8"};
inline constexpr std::string_view kSpaces[] = {"private", "groupshared", "constant"};
inline constexpr std::string_view kScopes[] = {"thread", "wave", "group", "device"};
inline constexpr std::string_view kHints[] = {"",       "unroll", "dontunroll", "flatten",
                                              "branch", "tap",    "readindex",  "writeindex",
                                              "load",   "store",  "nonuniform", "resourceindex"};
inline constexpr std::string_view kCombines[] = {"add", "mul", "min", "max",      "umin",           "umax",
                                                 "and", "or",  "xor", "exchange", "compareexchange"};
inline constexpr std::string_view kResourceKinds[] = {
    "cbuffer",   "structured",     "raw",       "typed",       "texture1d",        "texture1darray",
    "texture2d", "texture2darray", "texture3d", "texturecube", "texturecubearray", "sampler",
    "memory"};
inline constexpr std::pair<std::string_view, uint32_t FloatControls::*> kFloatControls[] = {
    {"special", &FloatControls::preservesSpecialValues},
    {"denormals", &FloatControls::preservesDenormals},
    {"flush", &FloatControls::flushesDenormals},
    {"even", &FloatControls::roundsToEven}};

/// The characters that end a word.
inline constexpr std::string_view kDelimiters = " \t\r\n,:=(){}\";";
/// Follows a name that an earlier declaration has too, with a number.
inline constexpr char kRepeatMark = '\'';

}  // namespace wavelane::ir::spelling
