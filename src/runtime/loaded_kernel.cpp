#include "runtime/loaded_kernel.h"

#include <array>
#include <vector>

#include "process/fork.h"
#include "process/isolation.h"

namespace wavelane::runtime {

LoadedKernel::LoadedKernel(Backend& owner, const ir::Kernel& kernel) : backend_(owner) {
  process::isolated([&] {
    if (!backend_.keepsDebugOutput() && !kernel.messages.empty()) {
      lowered_ = kernel.clone();
      debugOutput_ = debug::lowerDebugOutput(*lowered_);
    }
    code_ = backend_.load(lowered_ ? *lowered_ : kernel);
  });
  if (debugOutput_) debugBuffer_ = backend_.createBuffer(debug::kBufferBytes);
}

LoadedKernel::~LoadedKernel() {
  // Unloading machine code takes locks of the whole process.
  const process::DelayFork delay;
  code_.reset();
}

std::unique_ptr<Launch> LoadedKernel::bind(Bindings& bindings) const {
  if (debugOutput_) bindings.push_back({{.buffer = debugRange(debug::kBufferBytes)}});
  return code_->bind(bindings);
}

void LoadedKernel::clearDebugOutput() {
  if (dirtyDebugBytes_ != 0) backend_.fill(debugRange(dirtyDebugBytes_), 0);
  dirtyDebugBytes_ = debug::kBufferBytes;
}

void LoadedKernel::collectDebugOutput() {
  // Each read waits for a GPU, so the first takes a few records along with the header.
  constexpr size_t kFirstBytes = 512;
  std::array<std::byte, kFirstBytes> first;
  backend_.read(debugRange(first.size()), first.data());
  dirtyDebugBytes_ = debug::usedBytes(first);
  if (dirtyDebugBytes_ == 0) return;
  std::vector<std::byte> bytes(first.begin(), first.end());
  if (dirtyDebugBytes_ > bytes.size()) {
    bytes.resize(dirtyDebugBytes_);
    backend_.read(debugRange(bytes.size()), bytes.data());
  }
  backend_.report.append(debugOutput_->decode(bytes));
}

}  // namespace wavelane::runtime
