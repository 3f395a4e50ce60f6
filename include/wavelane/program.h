#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wavelane/compile_options.h"
#include "wavelane/device.h"
#include "wavelane/error.h"
#include "wavelane/reflection.h"

namespace wavelane {

namespace runtime {
struct ProgramState;
}

/// Applies the compiler flag that `arguments` starts with, and gives how many of them it took: 0 if it is no such flag.
WAVELANE_API size_t applyFlag(CompileOptions& options, std::span<const std::string> arguments);
/// Adds flags such as {"-T", "cs_6_6", "-DRADIUS=5"} to `options`. Throws InputError for one that it does not know or
/// support.
WAVELANE_API void applyFlags(CompileOptions& options, std::span<const std::string> flags);

enum class Listing : uint8_t {
  Ir,
  Wave,
  Llvm,
  Assembly,
  Advice,  ///< By source line: where gathers, divergence and spills remain on `cpu`.
};

/// A checked shader file, for any device. Copies refer to one program, which any thread may use.
///
/// Wherever an entry point is named, no name means the one that the options' -E names, or else the only one.
class WAVELANE_API Program {
 public:
  /// The name's ending gives the language. Both throw CompileError.
  static Program fromFile(const std::string& path, const CompileOptions& options = {});
  /// Messages use the name, and includes are found beside it.
  static Program fromSource(std::string source, const CompileOptions& options = {},
                            const std::string& name = "source.hlsl");

  std::vector<std::string> entryPoints() const;
  std::vector<TechniqueInfo> techniques() const;
  /// The entry points that a name stands for: itself, or a technique's passes. No name means the only technique, or
  /// else the only entry point.
  std::vector<std::string> passes(std::string_view name = {}) const;
  /// Lives as long as the program.
  const EntryPointInfo& reflect(std::string_view entryPoint = {}) const;

  std::vector<Diagnostic> warnings() const;
  /// The files that were read.
  std::vector<std::string> dependencies() const;

  /// Textures are taken to hold 32-bit components; Kernel::list knows the real formats.
  std::string list(std::string_view entryPoint, Listing listing, const DeviceOptions& options = {}) const;
  /// A module for Vulkan 1.2, or for the version that the options ask for.
  std::vector<uint32_t> spirv(std::string_view entryPoint = {}, bool lineInformation = false) const;
  /// One for each of reflect()'s resources.
  std::vector<VulkanBinding> vulkanBindings(std::string_view entryPoint = {}) const;

  const std::shared_ptr<runtime::ProgramState>& state() const { return state_; }

 private:
  explicit Program(std::shared_ptr<runtime::ProgramState> state) : state_(std::move(state)) {}

  std::shared_ptr<runtime::ProgramState> state_;
};

}  // namespace wavelane
