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

/// `-fvk-bind-register REGISTER SPACE BINDING SET`
struct RegisterBinding {
  char registerClass = 'b';
  uint32_t slot = 0;
  uint32_t space = 0;
  VulkanBinding at;
};

/// The rules that place the members of HLSL's buffers.
enum class BufferLayout : uint8_t {
  Direct3D,  ///< `-fvk-use-dx-layout`
  Relaxed,   ///< std140 and std430, but a vector is aligned only so that it does not straddle 16 bytes.
  OpenGl,    ///< `-fvk-use-gl-layout`: std140 and std430.
  Scalar,    ///< `-fvk-use-scalar-layout`
};

/// DXC's flags for Vulkan. Layouts and bindings also hold when the shader runs.
struct VulkanOptions {
  /// `-spirv`: defines `__spirv__`, and takes DXC's defaults for the layout, the version and the bindings.
  bool dxcDefaults = false;
  /// By default Direct3D, or Relaxed with `dxcDefaults`.
  std::optional<BufferLayout> layout;
  /// From `-fspv-target-env`: the N of SPIR-V 1.N. By default 5, or with `dxcDefaults` the least that will do.
  std::optional<uint32_t> minorVersion;
  /// `-fspv-entrypoint-name`
  std::string entryPointName;
  /// `-fspv-extension`: the only ones that a module may use, where "KHR" stands for all of those. Any, if empty.
  std::vector<std::string> extensions;

  std::vector<RegisterBinding> registers;
  std::optional<VulkanBinding> globals;       ///< `-fvk-bind-globals`
  std::optional<VulkanBinding> resourceHeap;  ///< `-fvk-bind-resource-heap`
  std::optional<VulkanBinding> samplerHeap;   ///< `-fvk-bind-sampler-heap`
  std::optional<VulkanBinding> counterHeap;   ///< `-fvk-bind-counter-heap`
  bool shiftsAllBindings = false;             ///< `-fvk-auto-shift-bindings`
  bool flattensArrays = false;                ///< `-fspv-flatten-resource-arrays`
  bool keepsUnusedBindings = false;           ///< `-fspv-preserve-bindings`
  bool describesResources = false;            ///< `-fspv-reflect`
  bool maximalReconvergence = false;          ///< `-fspv-enable-maximal-reconvergence`
};

/// `-denorm`: what arithmetic does with denormal 32-bit floats. With Any, only a Vulkan driver may keep them.
enum class Denormals : uint8_t { Any, Flush, Preserve };

/// What becomes of warnings. The maps are by Diagnostic::kindName, and go before the settings for all.
struct WarningOptions {
  bool silent = false;                 ///< `-no-warnings`
  bool asErrors = false;               ///< `-WX`
  std::map<std::string, bool> shown;   ///< `-WKIND` and `-Wno-KIND`
  std::map<std::string, bool> errors;  ///< `-Werror=KIND` and `-Wno-error=KIND`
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

  /// `-E`: the entry point that is meant where none is named.
  std::string entryPoint;
  /// `-Gec`: a shader may assign to its uniforms. For DXC it also means HLSL 2016.
  bool backwardCompatible = false;
  /// `-flegacy-macro-expansion`: as in FXC, the operands of `##` are expanded first.
  bool legacyMacroExpansion = false;
  /// `-flegacy-resource-reservation`: as in FXC, an unused resource keeps its register.
  bool legacyResourceReservation = false;
  /// `-auto-binding-space`: the space, and the descriptor set, of resources that name none.
  uint32_t defaultSpace = 0;
  /// `-res-may-alias`: an application may bind one buffer or texture to several resources of the SPIR-V module.
  bool resourcesMayAlias = false;
  Denormals denormals = Denormals::Any;
  /// `-Zi`: the SPIR-V module keeps source lines.
  bool lineInformation = false;
  /// `-ignore-line-directives`
  bool ignoreLineDirectives = false;
  WarningOptions warnings;
  VulkanOptions vulkan;
};

}  // namespace wavelane
