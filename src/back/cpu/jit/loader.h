#pragma once

#include <memory>
#include <string>

namespace wavelane::cpu {

/// An object file, linked into this process by ORC for as long as this lives. Debuggers see its symbols, and so does
/// `perf` when WAVELANE_PERF_MAP is set.
class LoadedObject {
 public:
  LoadedObject(const std::string& object, const std::string& symbol);
  ~LoadedObject();

  void* address() const { return address_; }

 private:
  struct Library;
  std::unique_ptr<Library> library_;
  void* address_ = nullptr;
};

}  // namespace wavelane::cpu
