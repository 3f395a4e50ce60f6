#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace wavelane::cpu {

inline constexpr uint64_t kMaxCacheBytes = uint64_t{256} << 20;

/// What `make` gave for this key in any process that used the folder; or else calls it, and keeps the result.
/// The cache only saves time: a damaged entry is made again, and a folder that cannot be written, or that another
/// user could write to, is left alone. Past `maxBytes`, the entries that were used longest ago go.
std::string cached(const std::string& folder, const std::string& key, const std::function<std::string()>& make,
                   uint64_t maxBytes = kMaxCacheBytes);

}  // namespace wavelane::cpu
