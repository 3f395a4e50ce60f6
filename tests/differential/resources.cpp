#include "differential/resources.h"

#include <fmt/core.h>

#include <algorithm>

namespace wavelane::differential {
namespace {

using fmt::format;

constexpr uint32_t kMostThreads = 3072;
constexpr uint32_t kMostDispatches = 2;
constexpr uint32_t kPlacesForAtomic = 8;

}  // namespace

Shape::Shape(Random& random)
    : size(random.pick<Size>({{1, 1, 1},    {2, 1, 1},  {4, 1, 1},   {7, 1, 1},  {8, 1, 1},   {16, 1, 1},  {24, 1, 1},
                              {32, 1, 1},   {33, 1, 1}, {64, 1, 1},  {64, 1, 1}, {100, 1, 1}, {128, 1, 1}, {256, 1, 1},
                              {1024, 1, 1}, {1, 64, 1}, {1, 5, 1},   {1, 1, 8},  {2, 2, 1},   {4, 4, 1},   {8, 8, 1},
                              {8, 8, 1},    {8, 4, 1},  {16, 16, 1}, {32, 2, 1}, {3, 5, 1},   {12, 3, 1},  {2, 16, 1},
                              {4, 4, 4},    {2, 3, 4},  {10, 8, 3}})) {
  do {
    groups = {random.pick({1U, 2U, 3U, 4U, 5U, 9U, 17U, 40U}), random.pick({1U, 1U, 2U, 3U, 7U}),
              random.pick({1U, 1U, 1U, 2U})};
  } while (total() > kMostThreads);
}

std::string permutation(Random& random, const std::string& index, uint32_t count) {
  const uint32_t bit = count & -count;
  return random.pick<std::string>(
      {index, index, index, format("({} + {}u)", index, 1 + random.below(4)), format("({}u - {})", count - 1, index),
       format("({} ^ {}u)", index, random.below(bit)), format("({} ^ (gSmall & {}u))", index, bit - 1),
       format("(({} + gSmall) % {}u)", index, count), format("({} * 2u)", index)});
}

Resources::Resources(Shader& shader, Random& random, Dialect dialect, const Shape& shape, const SideType* side)
    : shader_(shader), random_(random), dialect_(dialect), shape_(shape), strays_(!portable() && random.chance(50)) {
  const uint32_t total = shape.total();
  inputCount_ = random.pick({total, total + 9, 2 * total, total / 2 + 1, 37U});
  outputCount_ = strays_ ? random.pick({2 * total + 4, total, total, total - total / 4}) : 2 * total + 4;
  addInputBuffers();
  addInputTextures();
  addOutputBuffers();
  addOutputTextures();
  if (side != nullptr && !portable()) addSideBuffers(*side);
  addCounters();
  addSteps();
}

void Resources::add(const std::string& name, const std::string& type, const std::string& contents, uint32_t arraySize) {
  // glslang would give every resource that only dead code uses one binding.
  const char kind = type == "SamplerState" ? 's' : name.starts_with("In") ? 't' : 'u';
  const std::string declarator = arraySize != 0
                                     ? format("{}[{}]", name, arraySize)
                                     : format("{} : register({}{})", name, kind, shader_.resources.size() + 1);
  shader_.resources.push_back({name, format("{} {};", type, declarator), "{" + contents + "}", arraySize});
}

void Resources::input(const std::string& name, const std::string& type, const std::string& shape,
                      std::initializer_list<std::string> accesses) {
  add(name, type, shape + ", fill: random");
  for (const std::string& access : accesses) loads.push_back(name + access);
}

/// glslang pads a struct to its widest vector, so the portable ones need no padding.
void Resources::addInputBuffers() {
  const std::string counted = format("count: {}", inputCount_);
  const std::string index = format("$[{}]$x", inputCount_);
  const std::string element = "[" + index + "]";
  input("InWords", "StructuredBuffer<uint>", counted, {element, element, element, element});
  input("InQuads", "StructuredBuffer<uint4>", counted, {element + ".$c", element + "[$(4)$x]"});
  input("InItems", format("struct Item {{ uint{} p; uint q[2]; }}; StructuredBuffer<Item>", portable() ? 2 : 3),
        counted, {element + ".p.y", element + ".q[$(2)$x]"});
  input("InBytes", "ByteAddressBuffer", format("count: {}", inputCount_ + 3),
        {".Load(4u * " + index + ")", ".Load4(4u * " + index + ").$c"});
  input("InTyped", "Buffer<uint4>",
        format("format: {}, {}", random_.pick({"R8G8_UINT", "R16_UINT", "R32G32B32A32_UINT"}), counted),
        {element + ".$c"});
  loads.insert(loads.end(),
               {"gList[$(3)$x].$c", format("uint({}[$(2)$x][$(3)$x])", random_.pick({"gColumns", "gRows"}))});
  vectorLoads = {format("InQuads[$[{}]$i]", inputCount_), format("InBytes.Load4(4u * $[{}]$i)", inputCount_),
                 "uint4($u, $u, $u, $u)", "(quad.yzwx + $u)"};
  if (portable()) return;
  add("InMany", "StructuredBuffer<uint>", counted + ", fill: random", 3);
  loads.push_back("InMany[NonUniformResourceIndex($(3)$x)]" + element);
}

void Resources::addInputTextures() {
  const uint32_t width = shape_.extent(0) + random_.below(3);
  const uint32_t height = shape_.extent(1) + random_.below(4);
  const std::string xy = format("$[{}]$x, $[{}]$x", width, height);
  const auto texels = [&](const char* name) { return format("format: {}, size: [{}, {}]", name, width, height); };
  input("InTexels", "Texture2D<uint4>",
        texels(random_.pick({"R8G8B8A8_UINT", "R32G32B32A32_UINT", "R16G16B16A16_UINT"})), {"[uint2(" + xy + ")].$c"});
  vectorLoads.push_back(format("InTexels[uint2($[{}]$i, $[{}]$i)]", width, height));
  input("InGrey", "Texture2D<uint>", texels(random_.pick({"R8_UINT", "R16_UINT", "R32_UINT"})),
        {".Load(int3(" + xy + ", 0))"});
  const uint32_t volumeWidth = std::min(width, 2048U);
  const uint32_t volumeHeight = std::min(height, 2048U);
  input("InVolume", random_.pick({"Texture3D<uint2>", "Texture2DArray<uint2>"}),
        format("format: R16G16_UINT, size: [{}, {}, 3]", volumeWidth, volumeHeight),
        {format("[uint3($[{}]$x, $[{}]$x, $[3]$x)].y", volumeWidth, volumeHeight)});
  input("InColours", "Texture2D<float4>", texels("R8G8B8A8_UNORM"), {});
  add("InNearest", "SamplerState",
      format("filter: point, address: {}", random_.pick({"wrap", "mirror", "clamp", "border"})));
  // Far from where rounding could pick another texel: at a centre, or for a gather at a corner.
  const auto place = [&](const char* shift) {
    return format("(float2(uint2($x, $x) & 127u) - {}) / float2({}, {})", shift, width, height);
  };
  for (const std::string& colour :
       {"[uint2(" + xy + ")]", random_.pick({format(".SampleLevel(InNearest, {}, 0)", place("8.5")),
                                             format(".GatherGreen(InNearest, {})", place("8.0"))})}) {
    loads.push_back("uint(InColours" + colour + ".$c * 255.0 + 0.5)");
  }
}

std::string Resources::ownIndex() {
  const std::string index = permutation(random_, random_.pick({"flat", "flat", "serial"}), shape_.total());
  if (!strays_ || random_.chance(60)) return index;
  return format("({} {})", index, random_.pick({"- 5u", "+ gBig", "+ 0x3FFFFFFDu"}));
}

std::string Resources::onlyAtomic(const char* name) {
  return format("{}({}[$({})${}], ", kAtomics[random_.below(kAtomics.size())], name, kPlacesForAtomic,
                random_.pick({'u', 'U', 'i'}));
}

void Resources::addOutputBuffers() {
  const std::string counted = format("count: {}", outputCount_);
  add("Result", "RWStructuredBuffer<uint>", format("count: {}", shape_.total()));
  add("OutWords", "RWStructuredBuffer<uint>", counted + ", fill: random");
  add("OutItems",
      format("struct Record {{ uint{} p; uint{} q; }}; RWStructuredBuffer<Record>", portable() ? 4 : 3,
             portable() ? 4 : 2),
      counted);
  add("OutQuads", "RWStructuredBuffer<uint4>", counted);
  add("OutBytes", "RWByteAddressBuffer", format("count: {}", 4 * outputCount_ - (strays_ ? random_.below(3) : 0)));
  add("OutTyped", "RWBuffer<int>",
      format("format: {}, {}", portable() ? "R32_SINT" : random_.pick({"R8_SINT", "R16_SINT", "R32_SINT"}), counted));
  add("OutGroups", "RWStructuredBuffer<uint>", format("count: {}", shape_.total() / shape_.threads()));
  const std::string word = format("OutWords[{}]", ownIndex());
  const std::string item = ownIndex();
  const std::string address = format("16u * ({} & 0xFFFFFFFu)", ownIndex());
  stores = {word + " = $u;", word + " += $u;", format("OutItems[{}].p.xyz = quad.xyz + $u;", item),
            format("OutItems[{}].q.yx = uint2($u, $u);", item), format("OutQuads[{}] = quad ^ $u;", item),
            format("OutQuads[{}][$(4)$u] = $u;", item),
            // glslang evaluates the value again for each word, after storing the one before.
            format("{{ uint4 words = quad + $u; OutBytes.Store4({}, words); }}", address),
            format("{{ uint2 words = uint2($u, $u); OutBytes.Store2({} + 4u, words); }}", address),
            format("OutTyped[{}] = int($u) >> 15;", item),
            format("if (tid == {}u) OutGroups[flatGroup] += $u;", random_.pick({0U, 0U, shape_.threads() - 1}))};
  // Accesses at constant distances, which the cpu device makes together.
  stores.insert(
      stores.end(),
      {format("{{ uint at = $({})$i; v1 += InWords[at] ^ (InWords[at + 2u] * 3u + InWords[at + 1u]); }}",
              std::max(inputCount_, 3U) - 2),
       format("{{ uint at = 4u * $({})$i; v2 += InBytes.Load(at + 8u) - InBytes.Load2(at).y; }}", inputCount_),
       format("{{ uint2 words = uint2($u, $u); OutBytes.Store({0} + 12u, words.x); OutBytes.Store2({0}, words); }}",
              address)});
  if (!portable())
    stores.push_back(
        "{ uint at = $i - 1u; v3 += InWords[at + 1u] - InWords[at]; quad += InQuads[at] ^ InQuads[at + 1u]; }");
  // Out of range, an atomic's result is undefined, and a load may see the thread's own dropped store.
  if (strays_) return;
  owned = {word, format("OutItems[{}].q.y", item), format("OutBytes.Load({} + 4u)", address)};
  stores.insert(stores.end(), {format("{}({}, $u, v1);",
                                      random_.pick({"InterlockedAdd", "InterlockedMax", "InterlockedExchange"}), word),
                               format("InterlockedCompareExchange({}, $u, $u, v2);", word)});
}

void Resources::addOutputTextures() {
  const std::string row = format("id.y + id.z * {}u", shape_.extent(1));
  const std::string texel =
      random_.pick({format("uint2(id.x, {})", row), format("uint2({}u - id.x, {})", shape_.extent(0) - 1, row),
                    format("uint2(id.x ^ 1u, {} + 1u)", row)});
  const uint32_t margin = portable() ? 2 : random_.below(3);
  const auto output = [&](const char* name, const char* type, const char* texelFormat, const char* value) {
    add(name, format("RWTexture2D<{}>", type),
        format("format: {}, size: [{}, {}]", texelFormat, std::max(shape_.extent(0) + margin, 2U) - 1,
               std::max(shape_.extent(1) * shape_.extent(2) + margin, 2U) - 1));
    stores.push_back(format("{}[{}] = {};", name, texel, value));
  };
  output("OutColours", "float4", "R8G8B8A8_UNORM", "float4((quad + $u) & 255u) / 255.0");
  output("OutGrey", "uint", portable() ? "R32_UINT" : random_.pick({"R8_UINT", "R16_UINT", "R32_UINT"}), "$u & 511u");
  if (portable()) return;
  output("OutFloats", "float4", random_.pick({"R16G16B16A16_FLOAT", "R11G11B10_FLOAT", "R32G32_FLOAT"}),
         "float4($F, $f, $F, real)");
}

void Resources::addSideBuffers(const SideType& side) {
  // A random float is in [0, 1).
  const auto loaded = [&](const std::string& access) {
    return side.isFloat() ? side.settled(access + " * 8") : access;
  };
  const std::string& type = side.name();
  const std::string item = ownIndex();
  const std::string address = format("{}u * ({} & 0x7FFFFFFu)", 2 * side.bytes(), ownIndex());
  add("InSides", format("StructuredBuffer<{}{}>", type, random_.pick({2, 4})),
      format("count: {}, fill: random", inputCount_));
  add("OutSides", format("RWStructuredBuffer<{}2>", type), format("count: {}", outputCount_));
  add("OutMixed",
      format("struct Mixed {{ {0} a; uint b; {1}{0}2x3 m; {0}3 v; }}; RWStructuredBuffer<Mixed>", type,
             random_.pick({"", "row_major "})),
      format("count: {}", outputCount_));
  add("OutRaw", "RWByteAddressBuffer", format("count: {}", outputCount_ * side.bytes() / 2));
  stores.insert(
      stores.end(),
      {"sides.xy = " + loaded("InSides[$i].yx") + ";", "side = " + loaded("InSides[$i][$(2)$i]") + ";",
       "{ uint at = $i; sides.x = " + loaded("InSides[at + 1u].x") + "; side = " + loaded("InSides[at].y") + "; }",
       format("OutSides[{}] = $T2($w, side);", item), format("OutSides[{}].y = $w;", item),
       format("OutMixed[{0}].a = $w; OutMixed[{0}].v = sides;", item),
       format("OutMixed[{}].m{};", item, random_.pick({" = grid", "[$(2)$u] = sides", "[$(2)$u][$(3)$u] = $w"})),
       // The sum has no zero, whose sign would be free.
       format("OutRaw.Store<$T2>({}, $T2($w, side) + 9);", address)});
  if (!strays_) stores.push_back(format("sides = OutMixed[{}].m[$(2)$u];", item));
  if (side.isFloat() || side.bytes() == 2) return;
  add("OutSideSums", format("RWStructuredBuffer<{}>", type), format("count: {}, fill: random", kPlacesForAtomic));
  stores.insert(stores.end(), 3, onlyAtomic("OutSideSums") + "$w);");
}

/// Which thread gets which ticket or element is free, so only an unordered result may depend on it.
void Resources::addCounters() {
  const uint32_t room = shape_.total() * kCountsPerThread * kMostDispatches;
  add("OutSums", "RWStructuredBuffer<uint>", format("count: {}, fill: random", kPlacesForAtomic * kAtomics.size()));
  add("OutTally", "RWTexture1D<uint>", format("format: R32_UINT, size: [{}], fill: random", kPlacesForAtomic));
  add("OutTickets", "RWStructuredBuffer<uint>", "count: 6");
  add("OutList", "AppendStructuredBuffer<uint>", format("count: {}", room));
  add("OutCounted", "RWStructuredBuffer<uint2>", format("count: {}", room));
  add("Pile", "ConsumeStructuredBuffer<uint>", format("count: {0}, counter: {0}, fill: random", room));
  stores.push_back(onlyAtomic("OutTally") + "$u);");
  counts = {"OutList.Append($u);", "OutList.Append($u);",
            "{ uint2 item = uint2($u, $u); OutCounted[OutCounted.IncrementCounter()] = item; }",
            "InterlockedXor(OutTickets[5], Pile.Consume());"};
}

std::string Resources::sharedAtomic() {
  if (random_.chance(15)) {
    return format(
        "{{ uint ticket; InterlockedAdd(OutTickets[$(4)${}], 1u, ticket); InterlockedAdd(OutTickets[4], "
        "ticket * ticket); }}",
        random_.pick({'u', 'U', 'k'}));
  }
  const uint32_t atomic = random_.below(kAtomics.size());
  const std::string index =
      format("{}u + $({})${}", kPlacesForAtomic * atomic, kPlacesForAtomic, random_.pick({'u', 'U', 'i'}));
  return format("{}(OutSums[{}], ${});", kAtomics[atomic], index, random_.pick({'u', 'U'}));
}

/// A second dispatch reuses the code and the scratch memory, with other constants and perhaps fewer groups.
void Resources::addSteps() {
  const auto [x, y, z] = shape_.groups;
  std::string& text = shader_.settings;
  text = format("flags: [-T, cs_6_6, -enable-16bit-types, -HV, '{}']\n", random_.pick({2018, 2021}));
  text += format("set: {{gZero: 0, gSmall: {}, gWidth: {}, gBig: 4294967290,\n", random_.below(9), shape_.extent(0));
  text +=
      "      gList: [3, 1, 4, 1, 5, 9, 26, 5, 35, 8, 97, 0], gColumns: [2, 7, 1, 8, 28, 0], gRows: [1, 6, 18, 0, 3, "
      "9]}\n";
  text += "steps:\n";
  if (random_.chance(15)) {
    shader_.resources.push_back({"Counts", "", format("{{type: uint, data: [{}, {}, {}]}}", x, y, z)});
    text += "  - {dispatch: main, indirect: Counts}\n";
  } else {
    text += format("  - {{dispatch: main, groups: [{}, {}, {}]}}\n", x, y, z);
  }
  if (!random_.chance(25)) return;
  text += format("  - {{dispatch: main, groups: [{}, {}, {}], ", random_.chance(50) ? x : (x + 1) / 2, y, z);
  text += format("set: {{gSmall: {}}}}}\n", random_.below(9));
}

}  // namespace wavelane::differential
