#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "wavelane/reflection.h"

namespace wavelane {

/// `-fvk-b-shift AMOUNT SPACE` and its kin: adds to the Vulkan binding of each register of one class.
struct BindingShift {
  char registerClass = 'b';  ///< b, t, s or u.
  uint32_t amount = 0;
  std::optional<uint32_t> space;  ///< All spaces when empty.
};

/// How to compile a shader. The comments name the matching flags.
struct CompileOptions {
  /// `-D NAME=VALUE`, in order. `-D NAME` has the value "1".
  std::vector<std::pair<std::string, std::string>> defines;
  /// `-I FOLDER`
  std::vector<std::string> includeFolders;
  /// `--map-include PREFIX=FOLDER`
  std::vector<std::pair<std::string, std::string>> includePrefixes;

  /// `-T`, such as "cs_5_0" or "cs_6_6". With neither this nor `hlslVersion`, `.fx` and `.compute` files get FXC's
  /// rules, and other files may use whatever FXC or DXC accepts.
  std::string profile;
  /// `-HV`: 2016, 2017, 2018, 2021 or 2029 (for 202x); 0 when not given.
  uint32_t hlslVersion = 0;
  /// `-Zpr`; `-Zpc` is the default.
  bool rowMajor = false;
  /// `-enable-16bit-types`
  bool enable16BitTypes = false;
  /// `-Gis`: all arithmetic is `precise`.
  bool strictFloats = false;

  /// `--group-size`, for languages whose source does not give one.
  std::optional<Size3> groupSize;
  /// Values of specialisation constants, by name or decimal id, written as literals: "3", "0.5", "true".
  std::map<std::string, std::string> specializations;
  std::vector<BindingShift> bindingShifts;
};

}  // namespace wavelane
