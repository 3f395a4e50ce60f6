#pragma once

#include <gmock/gmock.h>
#include <unistd.h>
#include <zlib.h>

#include <cstring>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "io/image.h"
#include "wavelane/error.h"

namespace wavelane::io {

namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

inline std::span<const std::byte> asBytes(const std::string& text) { return std::as_bytes(std::span(text)); }
inline std::string asText(const Bytes& bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

template <class T>
std::string raw(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
std::vector<T> numbers(const Bytes& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

template <class T>
Array arrayOf(Number type, std::vector<size_t> shape, const std::vector<T>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {type, std::move(shape), Bytes(bytes.begin(), bytes.end())};
}

inline std::string deflated(const std::string& data) {
  std::string packed(compressBound(data.size()), '\0');
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(data.data()), data.size());
  return packed.substr(0, size);
}

inline std::string errorOf(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

inline Image patterned(Format format, Size3 size, ResourceKind kind = ResourceKind::Texture2D, uint32_t mips = 1) {
  Image image{format, kind, size, mips};
  for (size_t index = 0; index < image.mipOffset(mips); ++index)
    image.bytes.push_back(std::byte(index * index / 7 % 61));
  return image;
}

class Files : public testing::Test {
 protected:
  Files() { fs::create_directories(folder_); }
  ~Files() override { fs::remove_all(folder_); }
  std::string path(const std::string& name) const { return folder_ / name; }
  auto fileCount() const { return std::distance(fs::directory_iterator(folder_), {}); }

 private:
  fs::path folder_ = fs::temp_directory_path() / ("wavelane io 测试 " + std::to_string(getpid()));
};

}  // namespace wavelane::io
