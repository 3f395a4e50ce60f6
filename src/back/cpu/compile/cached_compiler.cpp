#include "back/cpu/compile/cached_compiler.h"

#include <fmt/core.h>

#include <cstring>
#include <string_view>
#include <type_traits>
#include <utility>

#include "back/cache/code_cache.h"
#include "ir/text.h"

namespace wavelane::cpu {

/// A digest of the sources that decide what the compiler makes, and LLVM's version. The build generates it.
extern const char* const kCompilerIdentity;

namespace {

// An entry is read only by the build that wrote it, and the cache checks its digest, so fields are stored as they lie.
class Writer {
 public:
  template <class... Fields>
  void operator()(const Fields&... fields) {
    (put(fields), ...);
  }

  std::string bytes;

 private:
  template <class Field>
  void put(const Field& field) {
    if constexpr (std::is_trivially_copyable_v<Field>) {
      bytes.append(reinterpret_cast<const char*>(&field), sizeof field);
    } else {
      put(field.size());
      bytes.append(reinterpret_cast<const char*>(field.data()), field.size() * sizeof field[0]);
    }
  }
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class... Fields>
  void operator()(Fields&... fields) {
    (get(fields), ...);
  }

 private:
  void take(void* to, size_t bytes) { rest_.remove_prefix(rest_.copy(static_cast<char*>(to), bytes)); }

  template <class Field>
  void get(Field& field) {
    if constexpr (std::is_trivially_copyable_v<Field>) {
      take(&field, sizeof field);
    } else {
      size_t size = 0;
      get(size);
      field.resize(size);
      if (size != 0) take(field.data(), size * sizeof field[0]);
    }
  }

  std::string_view rest_;
};

// The structured bindings stop compiling when a field is added.
void transfer(KernelDescription& kernel, auto& archive) {
  auto& [threadsPerGroup, groupsPerDeclaredGroup, resumable, layouts, resources, batches] = kernel;
  archive(threadsPerGroup, groupsPerDeclaredGroup, resumable, layouts, resources, batches);
}

void transfer(Object& object, auto& archive) {
  auto& [scratchBytes, groupSharedBytes, flushesDenormals, suspensions] = object.code;
  archive(scratchBytes, groupSharedBytes, flushesDenormals, suspensions, object.file);
}

template <class Make>
auto cachedValue(const std::string& folder, const std::string& key, const Make& make) {
  if (folder.empty()) return make();
  const std::string bytes = cached(folder, key, [&] {
    auto made = make();
    Writer writer;
    transfer(made, writer);
    return writer.bytes;
  });
  decltype(make()) value;
  Reader reader(bytes);
  transfer(value, reader);
  return value;
}

/// The places of loops are part of it, as the description of the code names them.
std::string keyOf(const ir::Kernel& kernel, const Target& target, unsigned waveSize) {
  const auto placeOfLoop = [](const ir::Inst& inst) {
    return inst.op == ir::Op::Loop ? std::to_string(inst.location.raw) : std::string();
  };
  return fmt::format("{} {} {} {} {}\n{}", kCompilerIdentity, target.processor, target.features, waveSize,
                     static_cast<int>(kernel.memoryModel), ir::print(kernel, placeOfLoop));
}

}  // namespace

CachedCompiler::CachedCompiler(ir::Kernel kernel, const Target& target, unsigned waveSize, std::string folder)
    : target_(target),
      waveSize_(waveSize),
      folder_(std::move(folder)),
      key_(folder_.empty() ? "" : keyOf(kernel, target, waveSize)),
      source_(std::move(kernel)) {}

const Compiler& CachedCompiler::compiler() {
  if (!compiler_) {
    compiler_.emplace(source_.clone(), target_, waveSize_);
    source_ = {};
  }
  return *compiler_;
}

KernelDescription CachedCompiler::description() {
  return cachedValue(folder_, key_, [&] { return compiler().description(); });
}

Object CachedCompiler::compile(const Variant& variant) {
  const auto& [width, lanes, registers, groups, rowThreads, rowSlots, rows, partialPacks] = variant.layout;
  const std::string key = fmt::format("{}{} {} {} {} {} {} {} {} {}", key_, width, lanes, registers, groups, rowThreads,
                                      rowSlots, rows, partialPacks, variant.batched);
  return cachedValue(folder_, key, [&] { return compiler().compile(variant); });
}

}  // namespace wavelane::cpu
