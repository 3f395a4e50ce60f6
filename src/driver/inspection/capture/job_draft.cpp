#include "driver/inspection/capture/job_draft.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "io/file.h"
#include "outcome/json.h"
#include "support/text.h"
#include "wavelane/kernel.h"

namespace wavelane::driver {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFolderName = 100;

std::string folderName(std::string name) {
  constexpr std::string_view kSafe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  if (name.size() > kMaxFolderName) name.erase(0, name.size() - kMaxFolderName);
  for (size_t index = 0; index < name.size(); ++index) {
    const bool isSafe = kSafe.find(name[index]) != std::string_view::npos || (name[index] == '-' && index > 0);
    if (!isSafe) name[index] = '_';
  }
  return name;
}

/// Renaming a folder never replaces one that holds anything, so processes cannot take each other's names.
fs::path moveToFreeName(const fs::path& folder, const fs::path& wanted) {
  for (unsigned attempt = 1;; ++attempt) {
    const fs::path target = attempt == 1 ? wanted : fs::path(fmt::format("{}.{}", wanted.string(), attempt));
    std::error_code error;
    fs::rename(folder, target, error);
    if (!error) return target;
    if (!fs::exists(target)) throw fs::filesystem_error("cannot make", target, error);
  }
}

}  // namespace

std::string yamlText(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string variableName(const EntryPointInfo& entry, uint32_t resource, uint32_t element) {
  const ResourceInfo& variable = entry.resources[resource];
  const std::string index = variable.arraySize != 0 ? fmt::format("[{}]", element) : "";
  for (const std::string& name : {variable.name, fmt::format("{}.{}", variable.space, variable.slot)}) {
    if (findSlot(entry, name + index) == Slot{resource, element} && asUtf8(name) == name) return name + index;
  }
  return std::to_string(resource) + index;
}

std::string JobDraft::addFile(std::vector<std::byte> contents) {
  const std::string name = fmt::format("{}.bin", files.size());
  files[name] = std::move(contents);
  return "file: " + name;
}

void JobDraft::addResource(const std::string& name, const std::vector<std::string>& keys) {
  text += fmt::format("  {}: {{{}}}\n", yamlText(name), joined(keys));
}

std::string JobDraft::save(const std::string& parent, const std::string& name) const {
  const fs::path staging = fs::path(parent) / fmt::format("{}{}-{}", StagedFile::kPrefix, getpid(), gettid());
  try {
    for (const auto& [file, contents] : files) io::writeFile(staging / file, contents);
    io::writeFile(staging / "job.yaml", text);
    return moveToFreeName(staging, fs::path(parent) / folderName(name)) / "job.yaml";
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(staging, ignored);
    throw;
  }
}

}  // namespace wavelane::driver
