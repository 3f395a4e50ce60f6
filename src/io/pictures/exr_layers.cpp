// A channel is named as in "ViewLayer.Combined.R": a layer, and after the last dot its role there. Channels with no
// layer belong to their part, which in a file of one part has no name either.
#include "io/pictures/exr_layers.h"

#include <algorithm>
#include <map>
#include <optional>

#include "io/columns.h"
#include "support/diagnostics.h"
#include "support/refuse.h"
#include "support/text.h"

namespace wavelane::io {
namespace {

using Kind = ExrLayer::Kind;

/// What renderers call the finished picture.
constexpr std::string_view kMainNames[] = {"combined", "beauty", "rgba", "rgb", "color", "colour", "c"};

std::string lastWord(const std::string& name) { return inLowerCase(name.substr(name.rfind('.') + 1)); }

void assignRoles(ExrLayer& layer, const std::vector<std::string>& channels) {
  const auto find = [&](std::string_view letter, std::string_view word = {}) {
    const auto found = std::ranges::find_if(channels, [&](const std::string& channel) {
      return lastWord(channel) == letter || (!word.empty() && lastWord(channel) == word);
    });
    return found != channels.end() ? *found : std::string();
  };
  const auto assign = [&](Kind kind, std::array<std::string, 4> roles) {
    layer.kind = kind;
    layer.channels = std::move(roles);
  };
  const std::string alpha = find("a", "alpha");
  const std::array colours = {find("r", "red"), find("g", "green"), find("b", "blue"), alpha};
  if (channels.size() == 1) {
    assign(Kind::Grey, {channels[0]});
  } else if (!colours[0].empty() || !colours[1].empty() || !colours[2].empty()) {
    assign(Kind::Colour, colours);
  } else if (!find("y").empty() && !find("ry").empty()) {
    assign(Kind::LumaChroma, {find("y"), find("ry"), find("by"), alpha});
  } else if (!find("x").empty() && !find("y").empty()) {
    assign(Kind::Vector, {find("x"), find("y"), find("z"), find("w").empty() ? alpha : find("w")});
  } else if (!find("u").empty() && !find("v").empty()) {
    assign(Kind::Vector, {find("u"), find("v"), find("w"), alpha});
  } else if (!find("y").empty()) {
    assign(Kind::Grey, {find("y"), "", "", alpha});
  } else if (channels.size() == 2 && !alpha.empty()) {
    assign(Kind::Grey, {channels[channels[0] == alpha ? 1 : 0], "", "", alpha});
  }
}

std::vector<ExrLayer> layersOf(std::span<const ExrPart> parts) {
  std::vector<ExrLayer> layers;
  for (size_t part = 0; part < parts.size(); ++part) {
    std::map<std::string, std::vector<std::string>> byLayer;
    for (const std::string& channel : parts[part].channels) {
      const size_t dot = channel.rfind('.');
      byLayer[dot == std::string::npos ? "" : channel.substr(0, dot)].push_back(channel);
    }
    for (const auto& [name, channels] : byLayer) {
      layers.push_back({part, name.empty() ? parts[part].name : name});
      assignRoles(layers.back(), channels);
    }
  }
  return layers;
}

std::optional<ExrLayer> fromChannels(std::span<const ExrPart> parts, std::string_view list) {
  const std::vector<std::string> names = splitAtCommas(list);
  for (size_t part = 0; part < parts.size() && names.size() <= 4; ++part) {
    const auto exists = [&](const std::string& name) { return std::ranges::count(parts[part].channels, name) != 0; };
    if (!std::ranges::all_of(names, exists)) continue;
    ExrLayer layer{part, std::string(list), names.size() == 1 ? Kind::Grey : Kind::Vector};
    std::ranges::copy(names, layer.channels.begin());
    for (const std::string& name : names) {
      if (std::ranges::count(names, name) > 1) refuse("the channel '{}' is named twice", name);
    }
    return layer;
  }
  return std::nullopt;
}

/// What a path may end in: the layers that have names and known roles, and the channels of the others.
std::vector<std::string> choicesIn(std::span<const ExrPart> parts, std::span<const ExrLayer> layers) {
  std::vector<std::string> choices;
  for (const ExrLayer& layer : layers) {
    if (!layer.name.empty() && layer.kind != Kind::Unknown) choices.push_back(layer.name);
  }
  for (const ExrPart& part : parts) {
    for (const std::string& channel : part.channels) {
      const size_t dot = channel.rfind('.');
      const std::string layer = dot == std::string::npos ? part.name : channel.substr(0, dot);
      if (std::ranges::count(choices, layer) == 0) choices.push_back(channel);
    }
  }
  return choices;
}

std::optional<ExrLayer> mainLayer(const std::vector<ExrLayer>& layers) {
  const auto hasColours = [](const ExrLayer& layer) {
    return layer.kind == Kind::Colour || layer.kind == Kind::LumaChroma;
  };
  const auto isBare = [](const ExrLayer& layer) {
    return layer.kind != Kind::Unknown && std::ranges::none_of(layer.channels, [](const std::string& channel) {
             return channel.find('.') != std::string::npos;
           });
  };
  const auto only = [&](const auto& matches) -> std::optional<ExrLayer> {
    if (std::ranges::count_if(layers, matches) != 1) return std::nullopt;
    return *std::ranges::find_if(layers, matches);
  };
  const ExrLayer& first = layers.front();
  const bool firstIsPicture = isBare(first) && (hasColours(first) || lastWord(first.channels[0]) == "y");
  if (firstIsPicture && first.name.empty()) return first;
  const auto isMain = [&](const ExrLayer& layer) {
    return hasColours(layer) && std::ranges::count(kMainNames, lastWord(layer.name)) != 0;
  };
  if (const auto layer = only(isMain)) return layer;
  // Every program shows the first part of several.
  if (firstIsPicture) return first;
  if (const auto layer = only(hasColours)) return layer;
  if (layers.size() == 1 && first.kind != Kind::Unknown) return first;
  return std::nullopt;
}

}  // namespace

ExrLayer chooseLayer(std::span<const ExrPart> parts, std::string_view wanted) {
  const std::vector<ExrLayer> layers = layersOf(parts);
  if (layers.empty()) throw InputError("it has no channels");
  if (wanted.empty()) {
    if (const auto layer = mainLayer(layers)) return *layer;
    const std::vector<std::string> choices = choicesIn(parts, layers);
    refuse("it has no one main picture among {:.400}; name a layer or channels after a colon, as in .exr:{}",
           joined(choices), choices[0]);
  }
  for (const ExrLayer& layer : layers) {
    if (layer.name == wanted && layer.kind != Kind::Unknown) return layer;
  }
  if (const auto layer = fromChannels(parts, wanted)) return *layer;
  const std::vector<std::string> choices = choicesIn(parts, layers);
  refuse("it has no layer or channels '{}', only {:.400}{}", wanted, joined(choices),
         suggestName(std::string(wanted), choices));
}

}  // namespace wavelane::io
