#pragma once

namespace llvm {
class Target;
}

namespace wavelane::cpu {

/// Gives LLVM's code generator for this machine. Nothing of LLVM but the JIT may be used before the first call.
const llvm::Target& startLlvm();

}  // namespace wavelane::cpu
