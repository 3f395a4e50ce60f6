#include "runtime/source_file.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "support/refuse.h"

namespace wavelane::runtime {

constexpr size_t kMaxSourceBytes = size_t{64} << 20;

std::string readSource(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string text;
  char block[16384];
  while (const size_t count = file ? std::fread(block, 1, sizeof block, file.get()) : 0) {
    text.append(block, count);
    if (text.size() > kMaxSourceBytes) refuse("{} is past the limit of {} MiB", path, kMaxSourceBytes >> 20);
  }
  if (!file || std::ferror(file.get()) != 0) refuse("cannot read {}: {}", path, std::strerror(errno));
  return text;
}

}  // namespace wavelane::runtime
