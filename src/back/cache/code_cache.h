#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

namespace wavelane {

struct CacheLimit {
  uint64_t bytes = uint64_t{256} << 20;
  std::chrono::seconds checkedEvery{60};  ///< Each check lists the whole folder.
};

/// What `make` gave for this key in any process that used the folder; or else calls it, and keeps the result.
/// The cache only saves time: a damaged entry is made again, and a folder that cannot be written, or that another
/// user could write to, is left alone. Past the limit, the entries that were used longest ago go.
std::string cached(const std::string& folder, const std::string& key, const std::function<std::string()>& make,
                   const CacheLimit& limit = {});

}  // namespace wavelane
