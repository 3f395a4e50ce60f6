#pragma once

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include "driver/settings.h"

namespace wavelane::driver {

/// The names in a list that has spaces or commas between them.
std::vector<std::string_view> namesIn(std::string_view list);

struct Extension {
  std::string_view name;
  uint32_t version = 1;
  /// Those that we offer with it, by their names in Vulkan's structs.
  std::string_view features;
  std::string_view commands;
};

/// The features and device extensions that work, less those that the settings withhold.
class Offer {
 public:
  explicit Offer(const Settings& settings);

  /// Throws InputError unless the name is that of a feature or an extension that could be withheld.
  static void requireKnown(std::string_view name);

  bool has(std::string_view feature) const { return features_.contains(feature); }
  const std::vector<Extension>& extensions() const { return extensions_; }

 private:
  std::set<std::string_view> features_;
  std::vector<Extension> extensions_;
};

}  // namespace wavelane::driver
