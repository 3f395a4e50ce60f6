// BC6H and BC7, after the chapter on BPTC in the Khronos Data Format Specification.
#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "texel/blocks.h"

namespace wavelane::texel {
namespace {

// A letter for each texel names its subset. A capital marks the subset's anchor, whose index lacks its top bit.
constexpr std::string_view kOneSubset = "Aaaaaaaaaaaaaaaa";
constexpr std::string_view kTwoSubsets[64] = {
    "AabbaabbaabbaabB", "AaabaaabaaabaaaB", "AbbbabbbabbbabbB", "AaabaabbaabbabbB", "AaaaaaabaaabaabB",
    "AabbabbbabbbbbbB", "AaabaabbabbbbbbB", "AaaaaaabaabbabbB", "AaaaaaaaaaabaabB", "AabbabbbbbbbbbbB",
    "AaaaaaababbbbbbB", "AaaaaaaaaaababbB", "AaababbbbbbbbbbB", "AaaaaaaabbbbbbbB", "AaaabbbbbbbbbbbB",
    "AaaaaaaaaaaabbbB", "AaaabaaabbbabbbB", "AbBbaaabaaaaaaaa", "AaaaaaaaBaaabbba", "AbBbaabbaaabaaaa",
    "AaBbaaabaaaaaaaa", "AaaabaaaBbaabbba", "AaaaaaaaBaaabbaa", "AbbbaabbaabbaaaB", "AaBbaaabaaabaaaa",
    "AaaabaaaBaaabbaa", "AbBaabbaabbaabba", "AaBbabbaabbabbaa", "AaababbbBbbabaaa", "AaaabbbbBbbbaaaa",
    "AbBbaaabbaaabbba", "AaBbbaabbaabbbaa", "AbababababababaB", "AaaabbbbaaaabbbB", "AbabbaBaababbaba",
    "AabbaabbBbaabbaa", "AaBbbbaaaabbbbaa", "AbabababBabababa", "AbbabaababbabaaB", "AbabbabababaabaB",
    "AbBbaabbbbaabbba", "AaabaabbBbaabaaa", "AaBbaabaabaabbaa", "AaBbbabbbbabbbaa", "AbBabaabbaababba",
    "AabbbbaabbaaaabB", "AbbaabbabaabbaaB", "AaaaabBaabbaaaaa", "AbaabbBaabaaaaaa", "AaBaabbbaabaaaaa",
    "AaaaaaBaabbbaaba", "AaaaabaaBbbaabaa", "AbbabbaabaabaabB", "AabbabbabbaabaaB", "AbBaaabbbaabbbaa",
    "AaBbbaabbbaaabba", "AbbabbaabbaabaaB", "AbbaaabbaabbbaaB", "AbbbbbbabaaaaaaB", "AaabbaaabbbaabbB",
    "AaaabbbbaabbaabB", "AaBbaabbbbbbaaaa", "AaBaaababbbabbba", "AbaaabaaabbbabbB"};
constexpr std::string_view kThreeSubsets[64] = {
    "AabBaabbaccbcccC", "AaaBaabbCcbbcccb", "AaaacaabCcbbccbB", "AccCaaccaabbabbB", "AaaaaaaaBbccbbcC",
    "AabBaabbaaccaacC", "AacCaaccbbbbbbbB", "AabbaabbCcbbccbB", "AaaaaaaaBbbbcccC", "AaaabbbbBbbbcccC",
    "AaaabbBbcccccccC", "AabcaaBcaabcaabC", "AbbcabBcabbcabbC", "AbccaBccabccabcC", "AabBabbcbbccbccC",
    "AabBcaabCcaaccca", "AaaBaabbabbcbbcC", "AbbBaabbCaabccaa", "AaaabbccBbccbbcC", "AacCaaccaaccbbbB",
    "AbbBabbbacccaccC", "AaaBaaabCccbcccb", "AaaaaaBbabccabcC", "AaaabbaaCcBaccba", "AbcCaBccaabbaaaa",
    "AabcaabcBbcccccC", "AbbabcCbBccbabba", "AaaaabBabcCbbccb", "AaccbbacBbacaacC", "AbbaaBbacaaccccC",
    "AabbabccabCcaabB", "AaaacaaaCcbbcccB", "AaaaaaacBbccbccC", "AccCaaccaabcaabB", "AabBaabcaaccaccC",
    "AbcaaBcaabCaabca", "AaaabbBbccCcaaaa", "AbcabcabCaBcabca", "AbcacabcBCababca", "AabbccaabbCcaabB",
    "AabbbbCcccaaaabB", "AbaBababcccccccC", "AaaaaaaaCbcbcbcB", "AaccbBccaaccbbcC", "AacCaabbaaccaabB",
    "AccabcCbaccabccB", "AbabccCcccccabaB", "AaaacbcbCbcbcbcB", "AbaBababababcccC", "AccCabbbacccabbB",
    "AaacbBbcaaacbbbC", "AaaacBbccbbccbbC", "AcccaBbbabbbaccC", "AaacbbbcBbbcaaaC", "AbbaaBbaabbacccC",
    "AaaaaaaacbBccbbC", "AbbaaBbacccccccC", "AaccaabbaaBbaacC", "AaccbbccBbccaacC", "AaaaaaaaaaaacBbC",
    "AaaCaaabaaacaaaB", "AcccbcccacccBccC", "AbaBcccccccccccC", "AbbBcabbCcabccca"};

size_t subsetOf(char letter) { return (letter | 0x20) - 'a'; }

/// For each texel, the weight of its subset's second endpoint, out of 64.
std::array<int, 16> takeWeights(BlockReader& block, std::string_view partition, unsigned bits) {
  const uint32_t last = (1U << bits) - 1;
  std::array<int, 16> weights{};
  for (size_t texel = 0; texel < weights.size(); ++texel) {
    const uint32_t index = block.take(partition[texel] < 'a' ? bits - 1 : bits);
    weights[texel] = static_cast<int>((index * 64 + last / 2) / last);
  }
  return weights;
}

int interpolate(int first, int second, int weight) { return (first * (64 - weight) + second * weight + 32) >> 6; }

/// All but `subsets` count bits.
struct Bc7Mode {
  unsigned subsets, partition, rotation, indexSelection, colour, alpha;
  unsigned endpointLowBit, subsetLowBit;  ///< An extra bit under all the channels of an endpoint, or of a pair.
  unsigned index, secondIndex;
};

constexpr Bc7Mode kBc7Modes[] = {
    {3, 4, 0, 0, 4, 0, 1, 0, 3, 0}, {2, 6, 0, 0, 6, 0, 0, 1, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 1, 0, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 1, 0, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 0, 2, 0},
};

std::array<std::array<uint8_t, 4>, 6> takeBc7Endpoints(BlockReader& block, const Bc7Mode& mode) {
  const std::array<unsigned, 4> bits = {mode.colour, mode.colour, mode.colour, mode.alpha};
  const unsigned extra = mode.endpointLowBit + mode.subsetLowBit;
  std::array<std::array<uint8_t, 4>, 6> endpoints{};
  for (size_t channel = 0; channel < 4; ++channel) {
    for (size_t end = 0; end < size_t{2} * mode.subsets; ++end) endpoints[end][channel] = block.take(bits[channel]);
  }
  uint32_t lowBit = 0;
  for (size_t end = 0; end < size_t{2} * mode.subsets; ++end) {
    if (mode.endpointLowBit != 0 || end % 2 == 0) lowBit = block.take(extra);
    for (size_t channel = 0; channel < 4; ++channel) {
      uint8_t& code = endpoints[end][channel];
      code = bits[channel] == 0 ? 255 : widenToByte(code << extra | lowBit, bits[channel] + extra);
    }
  }
  return endpoints;
}

struct Bc6hMode {
  uint32_t number;
  unsigned bits;  ///< Of the first endpoint.
  /// Of each channel of the others. Where these are fewer, they are differences from the first.
  std::array<unsigned, 3> otherBits;
  /// The fields in turn: channel, endpoint, and in hexadecimal the bits of it that come first and last.
  std::string_view layout;
};

// clang-format off
constexpr Bc6hMode kBc6hModes[] = {
    {0, 10, {5, 5, 5}, "g244 b244 b344 r009 g009 b009 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 r304 b333"},
    {1, 7, {6, 6, 6}, "g255 g344 g355 r006 b300 b311 b244 g006 b255 b322 g244 b006 b333 b355 b344 r105 g203 g105 g303 b105 b203 r205 r305"},
    {2, 11, {5, 4, 4}, "r009 g009 b009 r104 r0AA g203 g103 g0AA b300 g303 b103 b0AA b311 b203 r204 b322 r304 b333"},
    {6, 11, {4, 5, 4}, "r009 g009 b009 r103 r0AA g344 g203 g104 g0AA g303 b103 b0AA b311 b203 r203 b300 b322 r303 g244 b333"},
    {10, 11, {4, 4, 5}, "r009 g009 b009 r103 r0AA b244 g203 g103 g0AA b300 g303 b104 b0AA b203 r203 b311 b322 r303 b344 b333"},
    {14, 9, {5, 5, 5}, "r008 b244 g008 g244 b008 b344 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 r304 b333"},
    {18, 8, {6, 5, 5}, "r007 g344 b244 g007 b322 g244 b007 b333 b344 r105 g203 g104 b300 g303 b104 b311 b203 r205 r305"},
    {22, 8, {5, 6, 5}, "r007 b300 b244 g007 g255 g244 b007 g355 b344 r104 g344 g203 g105 g303 b104 b311 b203 r204 b322 r304 b333"},
    {26, 8, {5, 5, 6}, "r007 b311 b244 g007 b255 g244 b007 b355 b344 r104 g344 g203 g104 b300 g303 b105 b203 r204 b322 r304 b333"},
    {30, 6, {6, 6, 6}, "r005 g344 b300 b311 b244 g005 g255 b255 b322 g244 b005 g355 b333 b355 b344 r105 g203 g105 g303 b105 b203 r205 r305"},
    {3, 10, {10, 10, 10}, "r009 g009 b009 r109 g109 b109"},
    {7, 11, {9, 9, 9}, "r009 g009 b009 r108 r0AA g108 g0AA b108 b0AA"},
    {11, 12, {8, 8, 8}, "r009 g009 b009 r107 r0BA g107 g0BA b107 b0BA"},
    {15, 16, {4, 4, 4}, "r009 g009 b009 r103 r0FA g103 g0FA b103 b0FA"},
};
// clang-format on

using Bc6hEndpoints = std::array<std::array<int, 3>, 4>;

Bc6hEndpoints takeBc6hEndpoints(BlockReader& block, std::string_view layout) {
  const auto digit = [](char c) { return c <= '9' ? c - '0' : c - 'A' + 10; };
  Bc6hEndpoints endpoints{};
  for (size_t at = 0; at < layout.size(); at += 5) {
    int& value = endpoints[digit(layout[at + 1])][layout[at] == 'r' ? 0 : layout[at] == 'g' ? 1 : 2];
    const int first = digit(layout[at + 2]);
    const int last = digit(layout[at + 3]);
    if (first <= last) value |= static_cast<int>(block.take(last - first + 1)) << first;
    for (int bit = first; first > last && bit >= last; --bit) value |= static_cast<int>(block.take(1)) << bit;
  }
  return endpoints;
}

int signExtended(int value, unsigned bits) { return value << (32 - bits) >> (32 - bits); }

/// Spreads a code over 16 bits.
int unquantize(int code, unsigned bits, bool isSigned) {
  code = isSigned ? signExtended(code, bits) : code & ((1 << bits) - 1);
  if (bits == 16 || code == 0) return code;
  const unsigned sign = isSigned ? 1 : 0;
  const int magnitude = std::abs(code);
  const int spread =
      magnitude >= (1 << (bits - sign)) - 1 ? 0xffff >> sign : ((magnitude << 15) + 0x4000) >> (bits - 1);
  return code < 0 ? -spread : spread;
}

/// Scales by 31/32 or 31/64, so that the result stays finite.
uint16_t halfOf(int value, bool isSigned) {
  const int magnitude = std::abs(value) * 31 >> (isSigned ? 5 : 6);
  return value < 0 && magnitude != 0 ? magnitude | 0x8000 : magnitude;
}

}  // namespace

Tile<uint8_t, 4> decodeBc7(BlockReader block) {
  Tile<uint8_t, 4> tile{};
  const Bc7Mode* mode = std::ranges::find_if(kBc7Modes, [&](const Bc7Mode&) { return block.take(1) != 0; });
  if (mode == std::end(kBc7Modes)) return tile;

  const uint32_t shape = block.take(mode->partition);
  const std::string_view partition = mode->subsets == 1   ? kOneSubset
                                     : mode->subsets == 2 ? kTwoSubsets[shape]
                                                          : kThreeSubsets[shape];
  const uint32_t rotation = block.take(mode->rotation);
  const bool swapsIndices = block.take(mode->indexSelection) != 0;
  const auto endpoints = takeBc7Endpoints(block, *mode);
  auto colourWeights = takeWeights(block, partition, mode->index);
  auto alphaWeights = mode->secondIndex != 0 ? takeWeights(block, partition, mode->secondIndex) : colourWeights;
  if (swapsIndices) std::swap(colourWeights, alphaWeights);

  for (size_t texel = 0; texel < tile.size(); ++texel) {
    const auto* ends = &endpoints[2 * subsetOf(partition[texel])];
    for (size_t channel = 0; channel < 4; ++channel) {
      const int weight = channel == 3 ? alphaWeights[texel] : colourWeights[texel];
      tile[texel][channel] = interpolate(ends[0][channel], ends[1][channel], weight);
    }
    if (rotation != 0) std::swap(tile[texel][3], tile[texel][rotation - 1]);
  }
  return tile;
}

Tile<uint16_t, 4> decodeBc6h(BlockReader block, bool isSigned) {
  constexpr uint16_t kOne = 0x3c00;
  Tile<uint16_t, 4> tile;
  tile.fill({0, 0, 0, kOne});
  uint32_t number = block.take(2);
  if (number >= 2) number |= block.take(3) << 2;
  const Bc6hMode* mode = std::ranges::find(kBc6hModes, number, &Bc6hMode::number);
  if (mode == std::end(kBc6hModes)) return tile;

  Bc6hEndpoints endpoints = takeBc6hEndpoints(block, mode->layout);
  for (size_t channel = 0; channel < 3; ++channel) {
    const int base = endpoints[0][channel];
    const unsigned otherBits = mode->otherBits[channel];
    for (size_t end = 0; end < endpoints.size(); ++end) {
      int& code = endpoints[end][channel];
      if (end != 0 && otherBits < mode->bits) code = base + signExtended(code, otherBits);
      code = unquantize(code, mode->bits, isSigned);
    }
  }

  const bool isWhole = number % 4 == 3;
  const std::string_view partition = isWhole ? kOneSubset : kTwoSubsets[block.take(5)];
  const auto weights = takeWeights(block, partition, isWhole ? 4 : 3);
  for (size_t texel = 0; texel < tile.size(); ++texel) {
    const auto* ends = &endpoints[2 * subsetOf(partition[texel])];
    for (size_t channel = 0; channel < 3; ++channel) {
      tile[texel][channel] = halfOf(interpolate(ends[0][channel], ends[1][channel], weights[texel]), isSigned);
    }
  }
  return tile;
}

}  // namespace wavelane::texel
