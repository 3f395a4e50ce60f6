#pragma once

#include <string>
#include <vector>

#include "ir/ir.h"
#include "wavelane/error.h"
#include "wavelane/reflection.h"

namespace wavelane::front {

/// A checked source file in any language. Each front end has one function that makes it, or throws CompileError.
class Module {
 public:
  virtual ~Module() = default;

  /// Entry points, Unity kernels, and the passes of techniques.
  virtual const std::vector<std::string>& entryPoints() const = 0;
  virtual std::vector<TechniqueInfo> techniques() const { return {}; }
  /// The unoptimised IR of one of entryPoints(), whose `entry` lists every declared resource. Throws CompileError.
  virtual ir::Kernel lower(const std::string& entryPoint) = 0;
  /// Whether lower() builds a kernel for one wave size of its own choice, as cooperative matrices need.
  virtual bool dependsOnWaveSize() const { return false; }
  /// If so, this builds it for another. A size that the source demands still wins, and 0 is the same as lower().
  virtual ir::Kernel lowerForWaveSize(const std::string& entryPoint, uint32_t /*waveSize*/) {
    return lower(entryPoint);
  }
  /// As lower(), but its specialisation constants stay open, for a SPIR-V module.
  virtual ir::Kernel lowerUnspecialized(const std::string& entryPoint) { return lower(entryPoint); }
  /// Where lower() made a resource read-only because nothing writes it, gives it back the kind that it was declared
  /// with. An application's descriptors follow the declarations.
  virtual void restoreDeclarations(EntryPointInfo& /*entry*/) const {}
  /// From checking the file, and from each lower() so far.
  virtual std::vector<Diagnostic> warnings() const = 0;
  /// The files that were read, for depfiles and reloading.
  virtual std::vector<std::string> dependencies() const = 0;
};

}  // namespace wavelane::front
