// No two threads race, by construction: a thread writes only what it owns, and who owns a shared array changes only
// at a barrier. Atomics on one element all commute, and their results are used only where order cannot show.
// Locks and flags hand data over in the ways of protocols.h.
#include <algorithm>
#include <bit>
#include <optional>

#include "differential/expressions.h"
#include "differential/protocols.h"
#include "differential/resources.h"

namespace wavelane::differential {
namespace {

using Kind = Node::Kind;
using Mode = SharedArray::Mode;
using fmt::format;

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
  Generator(uint64_t seed, Dialect dialect, bool forGpu)
      : random_(seed),
        dialect_(dialect),
        shader_{.seed = seed},
        shape_(random_),
        threads_(shape_.threads()),
        side_(random_.chance(50) ? std::optional(SideType(random_, dialect)) : std::nullopt),
        resources_(shader_, random_, dialect, shape_, side_ ? &*side_ : nullptr),
        protocols_(resources_, random_, shape_),
        expressions_(random_, dialect),
        hasBarriers_(random_.chance(55)) {
    expressions_.threads = threads_;
    expressions_.loads = resources_.loads;
    expressions_.side = side_ ? &*side_ : nullptr;
    shader_.usesWaves = !portable() && random_.chance(30) && !forGpu;
    waits_ = shader_.usesWaves && random_.chance(50);
    shader_.returnsBeforeBarrier = !portable() && hasBarriers_ && random_.chance(10) && !forGpu;
  }

  Shader generate() {
    Node code = fixed(std::string(Resources::kConstants) +
                      "struct Pair { uint a; uint2 b; };\nstatic const uint kPrimes[6] = {2, 3, 5, 7, 11, 13};\n");
    if (side_) append(code, line(side_->declarations()));
    heavy_ = random_.chance(25);
    for (functions_ = 0; functions_ < 2 && random_.chance(heavy_ ? 80 : 40); ++functions_) append(code, function());
    append(code, entryPoint());
    shader_.code = std::move(code);
    return std::move(shader_);
  }

 private:
  static Node fixed(std::string text) { return {Kind::Fixed, std::move(text)}; }
  static void append(Node& list, Node item) {
    list.text += '@';
    list.children.push_back(std::move(item));
  }
  Node line(const std::string& pattern) {
    return expressions_.expand(Kind::Statement, pattern + '\n', 1 + static_cast<int>(random_.below(3)));
  }
  bool portable() const { return dialect_ == Dialect::Portable; }
  Scope& scope() { return expressions_.scope; }

  // Functions

  /// Makes a function so large that it stays one, if it is called from enough places.
  static std::string ballast() {
    std::string code;
    for (uint32_t i = 0; i < 100; ++i) code += format("a += (a >> {}u) ^ b; ", 1 + i % 7);
    return code;
  }

  /// Those places. No thread gets there, but the compiler cannot know.
  Node extraCalls() {
    Node node = line("if (gZero != 0u) {");
    for (uint32_t i = 0; i < 20 * functions_; ++i)
      node.text += format("v0 ^= Function{}(v3, v1, pairs[0], v2);\n", i % functions_);
    node.text += "}\n";
    return node;
  }

  Node function() {
    scope() = {{"a", "b", "p.a", "p.b.x"}, {"n"}, {"gSmall", "gWidth"}};
    Node node{
        Kind::Statement,
        format(
            "uint Function{}(inout uint a, uint b, inout Pair p, uint n) {{\nfloat real = 0.5;\nbool flag = b > n;\n",
            functions_)};
    append(node, statements({.depth = 1, .uniform = false}, 1 + random_.below(3)));
    if (heavy_) append(node, line(ballast()));
    append(node, expressions_.expand(Kind::Fixed, "return $u;\n}\n"));
    return node;
  }

  std::vector<std::string> locals() {
    return {format("uint flatGroup = (group.z * {}u + group.y) * {}u + group.x;", shape_.groups[1], shape_.groups[0]),
            format("uint flat = (id.z * {}u + id.y) * {} + id.x;", shape_.extent(1),
                   random_.pick<std::string>({"gWidth", format("{}u", shape_.extent(0))})),
            format("uint serial = flatGroup * {}u + tid;", threads_),
            format("uint v0 = tid, v1 = {}, v2 = id.x * 7u + id.y, v3 = gSmall, g0 = group.x + 2u;",
                   random_.pick({"1u", "flat * 2654435761u", "(serial + 1u) * 0x9E3779B1u ^ tid"})),
            "uint4 quad = uint4(id, 9u);",
            "uint table[5] = {1u, tid, 3u, id.y, 5u};",
            "Pair pairs[2] = {{1u, uint2(2u, id.x)}, {tid, uint2(5u, 6u)}};",
            "float real = 2.25;",
            "bool flag = (tid & 1u) != 0u;"};
  }

  Node entryPoint() {
    scope() = {{"v0", "v1", "v2", "v3", "v0", "v1", "quad.y", "pairs[1].a", "table[2]"},
               {"tid", "tid", "id.x", "id.x", "id.y", "id.z", "local.x", "local.y", "flat", "flat", "serial"},
               {"gSmall", "gSmall", "gWidth", "gBig", "group.x", "group.y", "flatGroup", "g0"},
               {},
               resources_.owned,
               {},
               true};
    Node node;
    const std::vector<SharedArray> arrays = declareShared(node);
    if (waits_) append(node, line(Protocols::kDeclarations));
    if (shader_.usesWaves && random_.chance(60)) node.text += format("[WaveSize({})]\n", 4 << random_.below(6));
    node.text += format(
        "[numthreads({}, {}, {})]\nvoid main(uint3 id : SV_DispatchThreadID, uint3 local : SV_GroupThreadID, uint3 "
        "group : SV_GroupID, uint tid : SV_GroupIndex) {{\n",
        shape_.size[0], shape_.size[1], shape_.size[2]);
    for (const std::string& declaration : locals()) append(node, line(declaration));
    append(node, handOffs());
    if (heavy_) append(node, extraCalls());
    for (const SharedArray& array : arrays) {
      append(node, line(format("for (uint {0} = tid; {0} < {1}u; {0} += {2}u) {3} = $u + {0};", "i" + array.name,
                               array.size, threads_, array.at("i" + array.name))));
    }
    if (side_ && hasBarriers_) append(node, line(ownTile() + " = side;"));
    scope().shared = arrays;
    if (!hasBarriers_ && random_.chance(30))
      append(node,
             line(format("if (id.x >= gWidth - $k || id.y >= {}u) return;", shape_.extent(1) - random_.below(2))));
    if (hasBarriers_) {
      append(node, barrier(reshared()));
      append(node, statements({}, 2 + random_.below(6)));
    }
    beforeBarrier_ = false;
    append(node, statements({.uniform = !hasBarriers_}, hasBarriers_ ? random_.below(3) : 1 + random_.below(8)));
    append(node, line(kDigest));
    append(node, line("Result[flat] ^= dot(quad, uint4(1u, 3u, 5u, 7u)) + table[$(5)$t] + table[2] + pairs[1].a + "
                      "pairs[0].b.x + uint(int(real)) + uint(flag);"));
    if (side_) append(node, line("Result[flat] += " + side_->digest() + ";"));
    node.text += "}\n";
    return node;
  }

  /// The protocols that need every thread, so they come before any can return.
  Node handOffs() {
    Node node{Kind::Statement};
    if (!portable() && random_.chance(12)) append(node, line(protocols_.lastThread()));
    if (!waits_) return node;
    append(node, line(Protocols::kSetUp));
    if (random_.chance(50)) append(node, line(protocols_.relay()));
    if (random_.chance(50)) append(node, line(protocols_.chain()));
    return node;
  }

  // Shared arrays

  std::string ownTile() const { return format("tile[local.z * {}u + local.y][local.x]", shape_.size[1]); }

  std::vector<SharedArray> declareShared(Node& code) {
    std::vector<SharedArray> arrays;
    for (uint32_t count = hasBarriers_ ? 1 + random_.below(2) : 0; arrays.size() < count;) {
      const bool inBuffer = arrays.size() == 1 && random_.chance(30);
      const SharedArray array{inBuffer ? "Scratch" : format("shared{}", arrays.size()), 2 * threads_ + 4,
                              threads_ > 256 ? 1 : random_.pick({1U, 1U, 1U, 2U, 3U, 4U}), inBuffer};
      const std::string type = array.components == 1 ? "uint" : format("uint{}", array.components);
      if (inBuffer) {
        resources_.add(array.name,
                       format("RWStructuredBuffer<{}>", portable() && array.components == 3 ? "uint4" : type),
                       format("count: {}", shape_.total() / threads_ * array.size));
      } else {
        append(code, line(format("groupshared {} {}[{}];", type, array.name, array.size)));
      }
      arrays.push_back(array);
    }
    if (side_ && hasBarriers_)
      append(code, line(format("groupshared $T tile[{}][{}];", threads_ / shape_.size[0], shape_.size[0])));
    return arrays;
  }

  std::vector<SharedArray> reshared() {
    std::vector<SharedArray> arrays = scope().shared;
    for (SharedArray& array : arrays) {
      array.mode = array.mode != Mode::Read && random_.chance(80)
                       ? Mode::Read
                       : random_.pick({Mode::Read, Mode::Own, Mode::Own, Mode::Own, Mode::Atomic});
      if (array.mode == Mode::Atomic && array.components != 1) array.mode = Mode::Own;
      const std::string transposed =
          format("(local.x * {}u + local.y + local.z * {}u)", shape_.size[1] * shape_.size[2], shape_.size[1]);
      array.detail = array.mode == Mode::Read ? ""
                     : array.mode == Mode::Atomic
                         ? Resources::kAtomics[random_.below(Resources::kAtomics.size())]
                         : permutation(random_, random_.chance(80) ? "tid" : transposed, threads_);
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
    if (array.mode == Mode::Read && random_.chance(25)) {
      // Neighbouring elements at a thread's own stride, as from a tile of a matrix.
      return line(format("{}{{ uint at = $({})$i; quad{} += {}{} + 3u * {}{}; }}", guard, array.size - 1,
                         all.empty() ? ".x" : all, array.at("at"), all, array.at("at + 1u"), all));
    }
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
    append(guarded, line(random_.pick(resources_.stores)));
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

  /// Threads pass values of the side type through an array of two dimensions.
  Node exchange() {
    return line(format("{0}\n{1} = $w;\n{0}\nside = tile[$({2})$i][$({3})$i];", sync(), ownTile(),
                       threads_ / shape_.size[0], shape_.size[0]));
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
    if (maySync && side_ && choice >= 26 && choice < 30) return exchange();
    if (maySync && choice < 30)
      return choice < 5 && context.repeats < 5 ? idiom() : choice < 12 ? stage(context) : barrier(reshared());
    if (mayNest && random_.chance(38 - 5 * context.depth))
      return random_.chance(55) || context.repeats > 16 ? branch(context) : loop(context);
    --constructs_;
    if (random_.chance(context.mayBreak ? 25 : 7)) return exit(context);
    if (waits_ && scope().inMain && random_.chance(20)) return line(protocols_.lockedSum());
    if (shader_.usesWaves && random_.chance(30)) return wave(context);
    if (scope().inMain && random_.chance(40)) return effect(context);
    return assignment(context);
  }

  Node assignment(const Context& context) {
    if (functions_ > 0 && random_.chance(heavy_ ? 50 : 20)) {
      return line(format(scope().inMain ? fmt::runtime("v0 ^= Function{}(v3, $u, pairs[$(2)$t], $t);")
                                        : fmt::runtime("b += Function{}(a, $u, p, n);"),
                         random_.below(functions_)));
    }
    if (side_ && random_.chance(35)) return line(side_->assignment());
    // Before HLSL 2021 both arms run, so the index may be out of range where its value goes unused.
    if (scope().inMain && !portable() && random_.chance(4))
      return line(format("{{ uint at = $i & 15u; $v += at < 4u ? {}[at] : $u; }}", random_.pick({"table", "quad"})));
    if (scope().inMain && context.uniform && random_.chance(12)) return line("g0 += $U;");
    if (scope().inMain && random_.chance(30)) {
      return line(random_.pick<std::string>({"table[$(5)$u] += $u;", "table[$(5)$U] = $u;", "quad[$(4)$u] = $u;",
                                             "quad.zx = quad.xw + $u;", "pairs[$(2)$u].b ^= uint2($u, $u);",
                                             "pairs[0] = pairs[$(2)$u];",
                                             "quad = " + random_.pick(resources_.vectorLoads) + ";",
                                             "quad += " + random_.pick(resources_.vectorLoads) + ";"}));
    }
    return line(random_.pick({"$v = $u;", "$v += $u;", "$v += $u;", "$v ^= $u;", "$v = $i;", "$v = $U;", "++$v;",
                              "flag = $b;", "real = frac(floor($f * $f + $f) / 64.0) * 64.0;"}));
  }

  Node effect(const Context& context) {
    if (!scope().shared.empty() && random_.chance(40)) return sharedAccess(random_.pick(scope().shared));
    if (random_.chance(14) && counts_ + context.repeats <= Resources::kCountsPerThread) {
      counts_ += context.repeats;
      return line(random_.pick(resources_.counts));
    }
    if (random_.chance(18)) return line(resources_.sharedAtomic());
    return line(random_.pick(resources_.stores));
  }

  Node wave(const Context& context) {
    if (context.uniform && !shader_.returnsBeforeBarrier && beforeBarrier_ && random_.chance(25)) {
      return line(format("$v += WaveReadLaneAt($u, ${} % WaveActiveCountBits(true));", random_.pick({'U', 'u', 'i'})));
    }
    if (side_ && random_.chance(30)) return line(side_->wave());
    return line(random_.pick({"$v += WaveActiveSum($u);", "$v += WaveMatch($u & 3u).$c;", "$v += WaveActiveBitXor($u);",
                              "$v += WaveMultiPrefixSum($u, WaveMatch($i % 3u));", "$v ^= WavePrefixSum($u);",
                              "$v += WaveActiveMin($u);", "$v += uint(WaveActiveMax(int($u)));",
                              "$v ^= WaveActiveBitOr($u);", "$v += WavePrefixProduct($u | 1u);",
                              "$v += WaveReadLaneFirst($u);", "$v += WaveActiveBallot($b).$c;",
                              "$v += WavePrefixCountBits($b);", "flag = WaveActiveAnyTrue($b);",
                              "flag = WaveActiveAllEqual($i >> 3);", "if (WaveIsFirstLane()) $v += WaveGetLaneCount();",
                              "$v += WaveGetLaneIndex();", "$v += uint(int(WaveActiveSum($f)));"}));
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
    if (!shared && scope().inMain && random_.chance(15))
      return nested(line(random_.pick({"if (tid == $k) {", "if (id.x == $U && $b) {"})), context);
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
        format("for (uint {0} = {1}; {0} != {1} + 4u; ++{0}) {{", n,
               random_.pick({"0xFFFFFFFEu", "0x7FFFFFFEu", "gBig"})),
        format("for (int {0} = 2; {0} >= -1; --{0}) {{", n),
        format("for (uint {0} = 0u; {0} < $u % 5u; ++{0}) {{", n),
        format("for (int {0} = int($t & 3u); {0} > -1; --{0}) {{", n),
        format("uint {0} = $t & 3u;\nwhile (true) {{\nif (++{0} > 4u) break;", n),
        format("for (uint {0} = $t & 31u; {0} < 28u + gSmall; {0} += 9u) {{", n),
        format("for (uint {0} = $t & 7u; {0} < {1}u; {0} += 8u) {{", n, random_.pick({23, 24, 24, 25, 32})),
        format("for (uint {0} = 0u; {0} + ($t & 3u) + 1u < {1}u; {0} += 5u) {{", n, random_.pick({14, 15, 16, 17})),
        format("uint {0} = 0u;\nwhile ({0}++ < 4u && $b) {{", n),
        format("uint {} = 0u;\ndo {{", n)};
    constexpr size_t kUniformForms = 5;
    const size_t form =
        shared ? random_.below(kUniformForms) : kUniformForms + random_.below(std::size(forms) - kUniformForms);
    const bool testsLast = form == std::size(forms) - 1;
    const std::string counter = format("uint({})", n);
    Node head = line(forms[form]);
    std::vector<std::string>& list = shared ? scope().uniforms : scope().counters;
    list.insert(list.end(), 3, counter);
    Node node = nested(std::move(head), context, testsLast ? format("}} while (++{} < 4u && $b);\n", n) : "}\n");
    std::erase(list, counter);
    return node;
  }

  Random random_;
  Dialect dialect_;
  Shader shader_;
  Shape shape_;
  uint32_t threads_;
  std::optional<SideType> side_;
  Resources resources_;
  Protocols protocols_;
  Expressions expressions_;
  bool hasBarriers_;
  bool waits_ = false;
  bool heavy_ = false;  ///< Its functions are.
  bool beforeBarrier_ = true;
  uint32_t functions_ = 0, names_ = 0, constructs_ = 0, counts_ = 0;
};

}  // namespace

Shader generate(uint64_t seed, Dialect dialect, bool forGpu) { return Generator(seed, dialect, forGpu).generate(); }

}  // namespace wavelane::differential
