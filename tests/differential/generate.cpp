// No two threads race, by construction: a thread writes only what it owns, and who owns a shared array changes only
// at a barrier. Atomics on one element all commute, and their results are used only where one thread owns it.
#include <algorithm>

#include "differential/expressions.h"

namespace wavelane::differential {
namespace {

using Kind = Node::Kind;
using Mode = SharedArray::Mode;
using fmt::format;

constexpr std::array<const char*, 6> kAtomics = {"InterlockedAdd", "InterlockedMin", "InterlockedMax",
                                                 "InterlockedOr",  "InterlockedAnd", "InterlockedXor"};
constexpr uint32_t kAppendsPerThread = 24;
constexpr const char* kDigest = "Result[flat] = v0 + 3u * v1 + 5u * v2 + 7u * v3 + g0;\n";

/// Where a statement stands.
struct Context {
  int depth = 0;
  uint32_t repeats = 1;   ///< At most, by the loops around.
  bool uniform = true;    ///< Every thread that has not returned gets here, so barriers are allowed.
  bool mayBreak = false;  ///< On a condition that varies.
  bool mayContinue = false;
  /// In a loop with barriers: how the arrays were shared when it began.
  const std::vector<SharedArray>* loopStart = nullptr;
};

class Generator {
 public:
  Generator(uint64_t seed, Dialect dialect) : random_(seed), dialect_(dialect), expressions_(random_, dialect) {
    shader_.seed = seed;
  }

  Shader generate() {
    chooseShape();
    addInputs();
    addOutputs();
    Node code = fixed(
        "cbuffer Settings { uint gZero, gSmall, gWidth, gBig; uint4 gList[3]; };\n"
        "struct Pair { uint a; uint2 b; };\nstatic const uint kPrimes[6] = {2, 3, 5, 7, 11, 13};\n");
    for (functions_ = 0; functions_ < 2 && random_.chance(40); ++functions_) append(code, function());
    append(code, entryPoint());
    shader_.code = std::move(code);
    shader_.settings = format("flags: [-T, cs_6_6, -enable-16bit-types, -HV, '{}']\n", random_.pick({2018, 2021}));
    shader_.settings += format(
        "set: {{gZero: 0, gSmall: {}, gWidth: {}, gBig: 4294967290, gList: [3, 1, 4, 1, 5, 9, 26, 5, 35, 8, 97, 0]}}\n",
        random_.below(9), extent(0));
    shader_.settings +=
        format("steps: [{{dispatch: main, groups: [{}, {}, {}]}}]\n", groups_[0], groups_[1], groups_[2]);
    return std::move(shader_);
  }

 private:
  using Size = std::array<uint32_t, 3>;

  static Node fixed(std::string text) { return {Kind::Fixed, std::move(text)}; }
  static void append(Node& list, Node item) {
    list.text += '@';
    list.children.push_back(std::move(item));
  }
  Node line(const std::string& pattern) {
    return expressions_.expand(Kind::Statement, pattern + '\n', 1 + static_cast<int>(random_.below(3)));
  }
  uint32_t extent(size_t axis) const { return size_[axis] * groups_[axis]; }
  uint32_t total() const { return extent(0) * extent(1) * extent(2); }
  bool portable() const { return dialect_ == Dialect::Portable; }
  Scope& scope() { return expressions_.scope; }

  // The job

  void chooseShape() {
    size_ = random_.pick<Size>(
        {{1, 1, 1},  {2, 1, 1},  {4, 1, 1},  {7, 1, 1},   {8, 1, 1},   {16, 1, 1},  {24, 1, 1},   {32, 1, 1},
         {33, 1, 1}, {64, 1, 1}, {64, 1, 1}, {100, 1, 1}, {128, 1, 1}, {256, 1, 1}, {1024, 1, 1}, {1, 64, 1},
         {1, 5, 1},  {1, 1, 8},  {2, 2, 1},  {4, 4, 1},   {8, 8, 1},   {8, 8, 1},   {8, 4, 1},    {16, 16, 1},
         {32, 2, 1}, {3, 5, 1},  {12, 3, 1}, {2, 16, 1},  {4, 4, 4},   {2, 3, 4},   {10, 8, 3}});
    threads_ = expressions_.threads = size_[0] * size_[1] * size_[2];
    do {
      groups_ = {random_.pick({1U, 2U, 3U, 4U, 5U, 9U, 17U, 40U}), random_.pick({1U, 1U, 2U, 3U, 7U}),
                 random_.pick({1U, 1U, 1U, 2U})};
    } while (total() > 3072);
    hasBarriers_ = random_.chance(55);
    shader_.usesWaves = !portable() && random_.chance(20);
    shader_.returnsBeforeBarrier = !portable() && hasBarriers_ && random_.chance(10);
  }

  void add(const std::string& name, const std::string& type, const std::string& contents) {
    // glslang would give every resource that only dead code uses one binding.
    const std::string slot = format("{}{}", name.starts_with("In") ? 't' : 'u', shader_.resources.size() + 1);
    shader_.resources.push_back({name, format("{} {} : register({});", type, name, slot), "{" + contents + "}"});
  }

  /// glslang pads a struct to its widest vector, so the portable ones need no padding.
  void addInputs() {
    const uint32_t count = random_.pick({total(), total() + 9, 2 * total(), total() / 2 + 1, 37U});
    const uint32_t width = extent(0) + random_.below(3);
    const uint32_t height = extent(1) + random_.below(4);
    const auto input = [&](const std::string& name, const std::string& type, const std::string& shape,
                           std::initializer_list<std::string> loads) {
      add(name, type, shape + ", fill: random");
      for (const std::string& load : loads) expressions_.loads.push_back(name + load);
    };
    const std::string counted = format("count: {}", count);
    const std::string index = format("$[{}]$x", count);
    const std::string xy = format("$[{}]$x, $[{}]$x", width, height);
    const auto texels = [&](const char* name) { return format("format: {}, size: [{}, {}]", name, width, height); };
    input("InWords", "StructuredBuffer<uint>", counted, {"[" + index + "]", "[" + index + "]", "[" + index + "]"});
    input("InQuads", "StructuredBuffer<uint4>", counted, {"[" + index + "].$c"});
    input("InItems", format("struct Item {{ uint{} p; uint q[2]; }}; StructuredBuffer<Item>", portable() ? 2 : 3),
          counted, {"[" + index + "].p.y", "[" + index + "].q[$(2)$x]"});
    input("InBytes", "ByteAddressBuffer", format("count: {}", count + 3),
          {".Load(4u * " + index + ")", ".Load4(4u * " + index + ").$c"});
    input("InTexels", "Texture2D<uint4>",
          texels(random_.pick({"R8G8B8A8_UINT", "R32G32B32A32_UINT", "R16G16B16A16_UINT"})),
          {"[uint2(" + xy + ")].$c"});
    input("InGrey", "Texture2D<uint>", texels(random_.pick({"R8_UINT", "R16_UINT", "R32_UINT"})),
          {".Load(int3(" + xy + ", 0))"});
    input("InVolume", random_.pick({"Texture3D<uint2>", "Texture2DArray<uint2>"}),
          format("format: R16G16_UINT, size: [{}, {}, 3]", std::min(width, 2048U), std::min(height, 2048U)),
          {format("[uint3($[{}]$x, $[{}]$x, $[3]$x)].y", std::min(width, 2048U), std::min(height, 2048U))});
    add("InColours", "Texture2D<float4>", texels("R8G8B8A8_UNORM") + ", fill: random");
    expressions_.loads.push_back("uint(InColours[uint2(" + xy + ")].$c * 255.0 + 0.5)");
    expressions_.loads.push_back("gList[$(3)$x].$c");
    vectorLoads_ = {"InQuads[" + format("$[{}]$i]", count), format("InBytes.Load4(4u * $[{}]$i)", count),
                    format("InTexels[uint2($[{}]$i, $[{}]$i)]", width, height), "uint4($u, $u, $u, $u)",
                    "(quad.yzwx + $u)"};
  }

  /// A different number for each of `count` values of `index`, and at most about 2 * count.
  std::string permutation(const std::string& index, uint32_t count) {
    const uint32_t bit = count & -count;
    return random_.pick<std::string>(
        {index, index, index, format("({} + {}u)", index, 1 + random_.below(4)), format("({}u - {})", count - 1, index),
         format("({} ^ {}u)", index, random_.below(bit)), format("({} ^ (gSmall & {}u))", index, bit - 1),
         format("(({} + gSmall) % {}u)", index, count), format("({} * 2u)", index)});
  }

  void addOutputs() {
    const bool strays = !portable() && random_.chance(50);
    const auto owner = [&] {
      const std::string index = permutation(random_.pick({"flat", "flat", "serial"}), total());
      return !strays || random_.chance(60)
                 ? index
                 : format("({} {})", index, random_.pick({"- 5u", "+ gBig", "+ 0x3FFFFFFDu"}));
    };
    const uint32_t count =
        !strays ? 2 * total() + 4 : random_.pick({2 * total() + 4, total(), total(), total() - total() / 4});
    const std::string word = owner();
    const std::string item = owner();
    const std::string address = format("16u * ({} & 0xFFFFFFFu)", owner());
    const std::string row = format("id.y + id.z * {}u", extent(1));
    const std::string texel =
        random_.pick({format("uint2(id.x, {})", row), format("uint2({}u - id.x, {})", extent(0) - 1, row),
                      format("uint2(id.x ^ 1u, {} + 1u)", row)});
    const uint32_t margin = portable() ? 2 : random_.below(3);
    const std::string picture = format("size: [{}, {}]", std::max(extent(0) + margin, 2U) - 1,
                                       std::max(extent(1) * extent(2) + margin, 2U) - 1);
    add("Result", "RWStructuredBuffer<uint>", format("count: {}", total()));
    add("OutWords", "RWStructuredBuffer<uint>", format("count: {}, fill: random", count));
    add("OutItems",
        format("struct Record {{ uint{0} p; uint{1} q; }}; RWStructuredBuffer<Record>", portable() ? 4 : 3,
               portable() ? 4 : 2),
        format("count: {}", count));
    add("OutQuads", "RWStructuredBuffer<uint4>", format("count: {}", count));
    add("OutBytes", "RWByteAddressBuffer", format("count: {}", 4 * count - (strays ? random_.below(3) : 0)));
    add("OutColours", "RWTexture2D<float4>", "format: R8G8B8A8_UNORM, " + picture);
    add("OutGrey", "RWTexture2D<uint>",
        format("format: {}, {}", portable() ? "R32_UINT" : random_.pick({"R8_UINT", "R16_UINT", "R32_UINT"}), picture));
    add("OutGroups", "RWStructuredBuffer<uint>", format("count: {}", total() / threads_));
    add("OutSums", "RWStructuredBuffer<uint>", format("count: {}, fill: random", 8 * kAtomics.size()));
    add("OutList", "AppendStructuredBuffer<uint>", format("count: {}", total() * kAppendsPerThread));
    owned_ = {format("OutWords[{}]", word), format("OutItems[{}].q.y", item),
              format("OutBytes.Load({} + 4u)", address)};
    stores_ = {owned_[0] + " = $u;",
               owned_[0] + " += $u;",
               format("InterlockedAdd({}, $u, v1);", owned_[0]),
               format("InterlockedCompareExchange({}, $u, $u, v2);", owned_[0]),
               format("OutItems[{}].p.xyz = quad.xyz + $u;", item),
               format("OutItems[{}].q.yx = uint2($u, $u);", item),
               format("OutQuads[{}] = quad ^ $u;", item),
               format("OutBytes.Store4({}, quad + $u);", address),
               format("OutBytes.Store2({} + 4u, uint2($u, $u));", address),
               format("OutColours[{}] = float4((quad + $u) & 255u) / 255.0;", texel),
               format("OutGrey[{}] = $u & 511u;", texel),
               format("if (tid == {}u) OutGroups[flatGroup] += $u;", random_.pick({0U, 0U, threads_ - 1}))};
    // Out of range, an atomic's result is undefined, and a load may see the thread's own dropped store.
    if (!strays) return;
    stores_.erase(stores_.begin() + 2, stores_.begin() + 4);
    owned_.clear();
  }

  // Functions

  Node function() {
    scope() = {{"a", "b", "p.a", "p.b.x"}, {"n"}, {"gSmall", "gWidth"}};
    Node node{
        Kind::Statement,
        format(
            "uint Function{}(inout uint a, uint b, inout Pair p, uint n) {{\nfloat real = 0.5;\nbool flag = b > n;\n",
            functions_)};
    append(node, statements({.depth = 1, .uniform = false}, 1 + random_.below(3)));
    append(node, expressions_.expand(Kind::Fixed, "return $u;\n}\n"));
    return node;
  }

  Node entryPoint() {
    scope() = {{"v0", "v1", "v2", "v3", "v0", "v1", "quad.y", "pairs[1].a", "table[2]"},
               {"tid", "tid", "id.x", "id.x", "id.y", "id.z", "local.x", "local.y", "flat", "flat", "serial"},
               {"gSmall", "gSmall", "gWidth", "gBig", "group.x", "group.y", "flatGroup", "g0"},
               {},
               owned_,
               {},
               true};
    Node node;
    const std::vector<SharedArray> arrays = declareShared(node);
    if (shader_.usesWaves && random_.chance(60)) node.text += format("[WaveSize({})]\n", 4 << random_.below(6));
    node.text += format(
        "[numthreads({}, {}, {})]\nvoid main(uint3 id : SV_DispatchThreadID, uint3 local : SV_GroupThreadID, uint3 "
        "group : SV_GroupID, uint tid : SV_GroupIndex) {{\n",
        size_[0], size_[1], size_[2]);
    for (const std::string& declaration :
         {format("uint flatGroup = (group.z * {}u + group.y) * {}u + group.x;", groups_[1], groups_[0]),
          format("uint flat = (id.z * {}u + id.y) * {} + id.x;", extent(1),
                 random_.pick<std::string>({"gWidth", format("{}u", extent(0))})),
          format("uint serial = flatGroup * {}u + tid;", threads_),
          format("uint v0 = tid, v1 = {}, v2 = id.x * 7u + id.y, v3 = gSmall, g0 = group.x + 2u;",
                 random_.pick({"1u", "flat * 2654435761u", "(serial + 1u) * 0x9E3779B1u ^ tid"})),
          std::string("uint4 quad = uint4(id, 9u);"), std::string("uint table[5] = {1u, tid, 3u, id.y, 5u};"),
          std::string("Pair pairs[2] = {{1u, uint2(2u, id.x)}, {tid, uint2(5u, 6u)}};"),
          std::string("float real = 2.25;"), std::string("bool flag = (tid & 1u) != 0u;")}) {
      append(node, line(declaration));
    }
    for (const SharedArray& array : arrays) {
      append(node, line(format("for (uint {0} = tid; {0} < {1}u; {0} += {2}u) {3} = $u + {0};", "i" + array.name,
                               array.size, threads_, array.at("i" + array.name))));
    }
    scope().shared = arrays;
    if (!hasBarriers_ && random_.chance(30))
      append(node, line(format("if (id.x >= gWidth - $k || id.y >= {}u) return;", extent(1) - random_.below(2))));
    if (hasBarriers_) {
      append(node, barrier(reshared()));
      append(node, statements({}, 2 + random_.below(6)));
    }
    beforeBarrier_ = false;
    append(node, statements({.uniform = !hasBarriers_}, hasBarriers_ ? random_.below(3) : 1 + random_.below(8)));
    append(node, line(kDigest));
    append(node, line("Result[flat] ^= dot(quad, uint4(1u, 3u, 5u, 7u)) + table[$(5)$t] + table[2] + pairs[1].a + "
                      "pairs[0].b.x + uint(int(real)) + uint(flag);"));
    node.text += "}\n";
    return node;
  }

  // Shared arrays

  std::vector<SharedArray> declareShared(Node& code) {
    std::vector<SharedArray> arrays;
    for (uint32_t count = hasBarriers_ ? 1 + random_.below(2) : 0; arrays.size() < count;) {
      const bool inBuffer = arrays.size() == 1 && random_.chance(30);
      const SharedArray array{inBuffer ? "Scratch" : format("shared{}", arrays.size()), 2 * threads_ + 4,
                              threads_ > 256 ? 1 : random_.pick({1U, 1U, 1U, 2U, 3U, 4U}), inBuffer};
      const std::string type = array.components == 1 ? "uint" : format("uint{}", array.components);
      if (inBuffer) {
        add(array.name, format("RWStructuredBuffer<{}>", portable() && array.components == 3 ? "uint4" : type),
            format("count: {}", total() / threads_ * array.size));
      } else {
        append(code, line(format("groupshared {} {}[{}];", type, array.name, array.size)));
      }
      arrays.push_back(array);
    }
    return arrays;
  }

  std::vector<SharedArray> reshared() {
    std::vector<SharedArray> arrays = scope().shared;
    for (SharedArray& array : arrays) {
      array.mode = array.mode != Mode::Read && random_.chance(80)
                       ? Mode::Read
                       : random_.pick({Mode::Read, Mode::Own, Mode::Own, Mode::Own, Mode::Atomic});
      if (array.mode == Mode::Atomic && array.components != 1) array.mode = Mode::Own;
      const std::string transposed = format("(local.x * {}u + local.y + local.z * {}u)", size_[1] * size_[2], size_[1]);
      array.detail = array.mode == Mode::Read     ? ""
                     : array.mode == Mode::Atomic ? kAtomics[random_.below(kAtomics.size())]
                                                  : permutation(random_.chance(80) ? "tid" : transposed, threads_);
    }
    return arrays;
  }

  std::string sync() {
    return std::ranges::any_of(scope().shared, &SharedArray::inBuffer) ? "AllMemoryBarrierWithGroupSync();"
                                                                       : "GroupMemoryBarrierWithGroupSync();";
  }

  Node barrier(std::vector<SharedArray> after) {
    scope().shared = std::move(after);
    Node node{Kind::Statement};
    append(node, line(sync()));
    for (const SharedArray& array : scope().shared) {
      if (random_.chance(75)) append(node, sharedAccess(array));
    }
    return node;
  }

  Node sharedAccess(const SharedArray& array) {
    const std::string anywhere = array.at(format("$({})${}", array.size, random_.pick({'i', 'i', 'i', 'u', 'U'})));
    const std::string guard = random_.chance(25) ? "if ($b) " : "";
    if (array.mode == Mode::Atomic) return line(format("{}{}({}, $u);", guard, array.detail, anywhere));
    const std::string all = array.components == 1 ? "" : "." + std::string("xyzw", array.components);
    if (array.mode == Mode::Read)
      return line(array.components == 1 ? format("{}$v += {};", guard, anywhere)
                                        : format("{}quad{} += {}{};", guard, all, anywhere, all));
    if (random_.chance(50))
      return line(format("{}{}{} ^= $u;", guard, array.at(array.detail), expressions_.component(array.components)));
    return line(format("{}{}{} = {}$u;", guard, array.at(array.detail), all, all.empty() ? "" : "quad" + all + " + "));
  }

  /// All that lies between two barriers is for a group's first threads.
  Node stage(Context context) {
    Node node{Kind::Statement};
    scope().shared = reshared();
    append(node, line(sync()));
    context.uniform = false;
    const char* test = random_.pick({"tid < $k", "tid < $U", "tid <= $U", "tid == $U", "local.x < $U",
                                     "int(tid) < int($U - 2u)", "tid < $k && $b"});
    Node guarded = line(format("if ({}) {{", test));
    append(guarded, sharedAccess(random_.pick(scope().shared)));
    append(guarded, line(random_.pick(stores_)));
    append(node, random_.chance(50) ? nested(std::move(guarded), context)
                                    : Node{Kind::Statement, "@}\n", {std::move(guarded)}});
    append(node, barrier(reshared()));
    return node;
  }

  /// A reduction, a scan or a butterfly, between barriers of its own.
  Node idiom() {
    const SharedArray array = random_.pick(scope().shared);
    const std::string n = format("n{}", names_++);
    const auto at = [&](const std::string& index) { return array.at(index) + (array.components == 1 ? "" : ".y"); };
    const uint32_t half = std::bit_ceil(threads_) / 2;
    const std::string rising = format("for (uint {0} = 1u; {0} < {1}u; {0} <<= 1) {{\n", n, threads_);
    const std::string publish = format("{} = v1;\n{}\n", at("tid"), sync());
    const std::string bodies[] = {
        format("for (uint {0} = {1}; {0} > 0u; {0} >>= 1) {{\nif (tid < {0}) {2} += {3};\n", n,
               random_.pick({format("{}u", half), format("({}u + gZero)", half)}), at("tid"), at("tid + " + n)),
        format("{0}if (tid % (2u * {1}) == 0u) {2} ^= {3};\n", rising, n, at("tid"), at("tid + " + n)),
        format("{0}{1}if (tid >= {2}) v1 += {3};\n", rising, publish, n, at("tid - " + n)),
        format("{0}{1}v1 = (tid & {2}) != 0u ? max(v1, {3}) : v1 + {3};\n", rising, publish, n, at("tid ^ " + n))};
    return line(format("{0}\n{1}{0}\n}}", sync(), bodies[random_.below(std::size(bodies))]));
  }

  // Statements

  Node statements(const Context& context, uint32_t count) {
    Node list{Kind::Statement};
    for (uint32_t i = 0; i < count; ++i) append(list, statement(context));
    return list;
  }

  /// Statements in braces, after which the arrays are shared as they were before.
  Node nested(Node head, Context context, const std::string& tail = "}\n") {
    ++context.depth;
    const std::vector<SharedArray> before = scope().shared;
    append(head, statements(context, 1 + random_.below(3)));
    if (scope().shared != before) append(head, barrier(before));
    append(head, expressions_.expand(Kind::Fixed, tail, 1));
    return head;
  }

  Node statement(const Context& context) {
    const uint32_t choice = random_.below(100);
    const bool mayNest = context.depth < 4 && ++constructs_ < 24;
    const bool maySync = context.uniform && hasBarriers_;
    if (maySync && choice < 30)
      return choice < 5 && context.repeats < 5 ? idiom() : choice < 12 ? stage(context) : barrier(reshared());
    if (mayNest && random_.chance(38 - 5 * context.depth))
      return random_.chance(55) || context.repeats > 16 ? branch(context) : loop(context);
    --constructs_;
    if (random_.chance(context.mayBreak ? 25 : 7)) return exit(context);
    if (shader_.usesWaves && random_.chance(30)) return wave(context);
    if (scope().inMain && random_.chance(40)) return effect(context);
    return assignment(context);
  }

  Node assignment(const Context& context) {
    if (functions_ > 0 && random_.chance(20)) {
      return line(format(scope().inMain ? fmt::runtime("v0 ^= Function{}(v3, $u, pairs[$(2)$t], $t);")
                                        : fmt::runtime("b += Function{}(a, $u, p, n);"),
                         random_.below(functions_)));
    }
    if (scope().inMain && context.uniform && random_.chance(12)) return line("g0 += $U;");
    if (scope().inMain && random_.chance(30)) {
      return line(random_.pick<std::string>({"table[$(5)$u] += $u;", "table[$(5)$U] = $u;", "quad[$(4)$u] = $u;",
                                             "quad.zx = quad.xw + $u;", "pairs[$(2)$u].b ^= uint2($u, $u);",
                                             "pairs[0] = pairs[$(2)$u];", "quad = " + random_.pick(vectorLoads_) + ";",
                                             "quad += " + random_.pick(vectorLoads_) + ";"}));
    }
    return line(random_.pick({"$v = $u;", "$v += $u;", "$v += $u;", "$v ^= $u;", "$v = $i;", "$v = $U;", "++$v;",
                              "flag = $b;", "real = frac(floor($f * $f + $f) / 64.0) * 64.0;"}));
  }

  Node effect(const Context& context) {
    if (!scope().shared.empty() && random_.chance(40)) return sharedAccess(random_.pick(scope().shared));
    if (random_.chance(12) && appends_ + context.repeats <= kAppendsPerThread) {
      appends_ += context.repeats;
      return line("OutList.Append($u);");
    }
    const uint32_t atomic = random_.below(kAtomics.size());
    if (random_.chance(15))
      return line(format("{}(OutSums[{}u + $(8)${}], ${});", kAtomics[atomic], 8 * atomic,
                         random_.pick({'u', 'U', 'i'}), random_.pick({'u', 'U'})));
    return line(random_.pick(stores_));
  }

  Node wave(const Context& context) {
    if (context.uniform && !shader_.returnsBeforeBarrier && beforeBarrier_ && random_.chance(25)) {
      return line(format("$v += WaveReadLaneAt($u, ${} % WaveActiveCountBits(true));", random_.pick({'U', 'u', 'i'})));
    }
    return line(random_.pick({"$v += WaveActiveSum($u);", "$v ^= WavePrefixSum($u);", "$v += WaveActiveMin($u);",
                              "$v += uint(WaveActiveMax(int($u)));", "$v ^= WaveActiveBitOr($u);",
                              "$v += WavePrefixProduct($u | 1u);", "$v += WaveReadLaneFirst($u);",
                              "$v += WaveActiveBallot($b).$c;", "$v += WavePrefixCountBits($b);",
                              "flag = WaveActiveAnyTrue($b);", "flag = WaveActiveAllEqual($i >> 3);",
                              "if (WaveIsFirstLane()) $v += WaveGetLaneCount();", "$v += WaveGetLaneIndex();",
                              "$v += uint(int(WaveActiveSum($f)));"}));
  }

  Node exit(const Context& context) {
    if (context.mayBreak && random_.chance(80))
      return line(context.mayContinue && random_.chance(45) ? "if ($b) continue;" : "if ($b) break;");
    if (!scope().inMain) return line("if ($b) return $u;");
    if (context.uniform && context.loopStart != nullptr && *context.loopStart == scope().shared)
      return line(random_.pick({"if ($B) break;", "if ($B) continue;"}));
    const bool varies = !hasBarriers_ || !beforeBarrier_ || shader_.returnsBeforeBarrier;
    if (!varies && !context.uniform) return assignment(context);
    return line(format("if ({} && {}) {{\n{}return;\n}}", varies ? "$b" : "$B", random_.pick({"true", "$B"}), kDigest));
  }

  Node branch(Context context) {
    const bool shared = random_.chance(context.uniform && hasBarriers_ ? 40 : 20);
    context.uniform &= shared;
    if (random_.chance(18)) return choice(context, shared);
    Node node =
        nested(line(format("{}if (${}) {{", random_.pick({"", "", "", "[branch] ", "[flatten] "}), shared ? 'B' : 'b')),
               context);
    if (random_.chance(45)) append(node, nested(line("else {"), context));
    return node;
  }

  Node choice(Context context, bool shared) {
    context.uniform = false;
    context.mayBreak = true;
    Node node = line(format("switch (${} % 5u) {{", shared ? 'U' : 'u'));
    append(node, nested(line("case 0: case 3: {"), context, "break;\n}\n"));
    append(node, nested(line("case 1: {"), context, random_.pick({"break;\n}\n", "}\n"})));
    append(node, nested(line(random_.pick({"default: {", "case 4: {"})), context, "break;\n}\n"));
    node.text += "}\n";
    return node;
  }

  Node loop(Context context) {
    const std::string n = format("n{}", names_++);
    const bool shared = random_.chance(context.uniform && hasBarriers_ ? 65 : 35);
    const std::vector<SharedArray> start = scope().shared;
    context.uniform = context.uniform && shared && hasBarriers_;
    context.mayBreak = context.mayContinue = !context.uniform;
    context.loopStart = &start;
    context.repeats *= 4;
    const std::string forms[] = {
        format("for (uint {0} = 0u; {0} < ($U & 3u) + 1u; ++{0}) {{", n),
        format("{1}for (uint {0} = 0u; {0} < 3u; ++{0}) {{", n, random_.pick({"", "[unroll] ", "[loop] "})),
        format("for (uint {0} = 8u; {0} > 0u; {0} >>= 1) {{", n),
        format("for (uint {0} = 0u; {0} < $u % 5u; ++{0}) {{", n),
        format("for (uint {0} = $t & 31u; {0} < 28u + gSmall; {0} += 9u) {{", n),
        format("uint {0} = 0u;\nwhile ({0}++ < 4u && $b) {{", n),
        format("uint {} = 0u;\ndo {{", n)};
    const size_t form = shared ? random_.below(3) : 3 + random_.below(4);
    Node head = line(forms[form]);
    std::vector<std::string> Scope::* list = shared ? &Scope::uniforms : &Scope::counters;
    (scope().*list).insert((scope().*list).end(), 3, n);
    Node node = nested(std::move(head), context, form == 6 ? format("}} while (++{} < 4u && $b);\n", n) : "}\n");
    std::erase(scope().*list, n);
    return node;
  }

  Random random_;
  Dialect dialect_;
  Expressions expressions_;
  Shader shader_;
  Size size_{}, groups_{};
  uint32_t threads_ = 1;
  bool hasBarriers_ = false;
  bool beforeBarrier_ = true;
  uint32_t functions_ = 0, names_ = 0, constructs_ = 0, appends_ = 0;
  std::vector<std::string> owned_, stores_, vectorLoads_;
};

}  // namespace

Shader generate(uint64_t seed, Dialect dialect) { return Generator(seed, dialect).generate(); }

}  // namespace wavelane::differential
