#include "differential/expressions.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace wavelane::differential {
namespace {

using Kind = Node::Kind;

std::string withLetter(std::string pattern, char from, char to) {
  for (size_t at = 1; at < pattern.size(); ++at) {
    if (pattern[at - 1] == '$' && pattern[at] == from) pattern[at] = to;
  }
  return pattern;
}

}  // namespace

Node Expressions::expand(Kind kind, std::string_view pattern, int depth) {
  Node node{kind};
  uint32_t limit = 0;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '$') {
      node.text += pattern[at];
    } else if (const char letter = pattern[++at]; letter == 'T') {
      node.text += side->name();
    } else if (letter == '[' || letter == '(') {
      const size_t end = pattern.find_first_of("])", at);
      if (letter == '(' || dialect_ == Dialect::Portable)
        limit = std::stoul(std::string(pattern.substr(at + 1, end - at)));
      at = end;
    } else {
      Node child = expression(letter, depth);
      node.text += '@';
      node.children.push_back(limit != 0 ? bounded(std::move(child), std::exchange(limit, 0)) : std::move(child));
    }
  }
  return node;
}

Node Expressions::bounded(Node index, uint32_t limit) {
  const std::string forms[] = {fmt::format("(@ % {}u)", limit), fmt::format("min(@, {}u)", limit - 1),
                               fmt::format("uint(clamp(int(@), 0, {}))", limit - 1),
                               fmt::format("(@ & {}u)", std::bit_floor(limit) - 1)};
  return {Kind::Fixed, forms[random_.below(std::size(forms))], {std::move(index)}};
}

Node Expressions::expression(char letter, int depth) {
  switch (letter) {
    case 'u': return expand(Kind::Uint, uintPattern(depth), depth - 1);
    case 'U': return expand(Kind::Uint, uniformPattern(depth), depth - 1);
    case 'i': return expand(Kind::Uint, indexPattern(depth), depth - 1);
    case 'b': return expand(Kind::Bool, boolPattern(depth), depth - 1);
    case 'B':
      return expand(Kind::Bool, random_.pick({"($U < $U)", "(($U & 1u) == 0u)", "($U != $k)", "(($U & 3u) != 0u)"}),
                    depth - 1);
    // Quarters below 64, so that a product and a sum are exact however they are fused.
    case 'f':
      return expand(
          Kind::Float,
          random_.pick({"(float($u & 255u) * 0.25)", "(float(int($u) >> 25) * 0.5)", "float($t & 63u)", "1.5", "real"}),
          depth - 1);
    case 'F': return expand(Kind::WildFloat, wildFloatPattern(depth), depth - 1);
    case 'w': return expand(Kind::Side, side->value(depth), depth - 1);
    case 'v': return {Kind::Fixed, random_.pick(scope.variables)};
    case 't': return {Kind::Uint, random_.pick(scope.ids)};
    case 'p': return {Kind::Fixed, fmt::format("{}u", random_.pick({4, 6, 8, 12, 16, 24, 32, 48, 64}))};
    case 'c': return {Kind::Fixed, std::string(1, "xyzw"[random_.below(4)])};
    case 'k':
      return {Kind::Uint, fmt::format("{}u", random_.pick<uint32_t>({0, 1, 1, 2, 2, 3, 4, 5, 7, 8, 15, 16, 17, 32,
                                                                     threads / 2, threads - 1}))};
    default:
      return {Kind::Uint, fmt::format("{}u", random_.pick<uint32_t>({0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0xFFFFFFF9,
                                                                     0x40000000, 65535, 255, random_.below(1 << 30)}))};
  }
}

std::string Expressions::arithmeticPattern() {
  if (dialect_ == Dialect::Direct3D && random_.chance(15)) {
    return random_.pick({"($u / ($u ^ gZero))", "($u % ($u ^ gZero))", "uint(int($u) / int($u ^ gZero))",
                         "uint(int($u) % int($u ^ gZero))", "($u << $u)", "($u >> $u)", "uint(int($u) >> $u)",
                         "uint((uint64_t($u) * uint64_t($u)) >> 19)", "uint((int64_t(int($u)) - int64_t($u)) / 7)",
                         "uint(double($u) * 0.5 + double($u & 255u))", "uint(float($u) * 1.5)",
                         "uint(int(float(int($u)) * 4.0))", "firstbithigh(int($u))",
                         "uint(uint16_t($u) * uint16_t($u))", "uint(int16_t($u) >> 3)",
                         "uint(half($u & 63u) * half($u & 31u))", "f32tof16(f16tof32($u & 0xBBFFu))"});
  }
  return random_.pick({"($u + $u)",
                       "($u + $u)",
                       "($u - $u)",
                       "($u * $u)",
                       "($u ^ $u)",
                       "($u & $u)",
                       "($u | $u)",
                       "(~$u)",
                       "($u * 3u + $k)",
                       "($u << ($u & 31u))",
                       "($u >> ($u & 31u))",
                       "uint(int($u) >> 3)",
                       "($u / ($u | 1u))",
                       "($u % ($k + 1u))",
                       "uint(int($u) / 6)",
                       "min($u, $u)",
                       "max($u, $u)",
                       "uint(min(int($u), int($u)))",
                       "uint(abs(int($u) >> 1))",
                       "countbits($u)",
                       "reversebits($u)",
                       "firstbitlow($u)",
                       "firstbithigh($u)"});
}

/// Only conversions round, nothing comes near a denormal, and no use shows the sign of a zero or the bits of a NaN.
std::string Expressions::wildFloatPattern(int depth) {
  if (depth <= 0 || random_.chance(50)) {
    return random_.pick({"asfloat($u | 0x20000000u)", "asfloat($U | 0x20000000u)", "asfloat(($u << 31) | 0x7F800000u)",
                         "asfloat(($u << 22) | 0x7F000000u)", "asfloat(($t << 22) | 0x7F000000u)", "float($u)",
                         "float(int($u))", "float(int($i))", "$f"});
  }
  return random_.pick({"min($F, $F)", "max($F, $F)", "clamp($F, -3.0, 3e9)", "(-$F)", "abs($F)", "saturate($F)",
                       "floor($F)", "ceil($F)", "trunc($F)", "round($F)", "($F * 0.25)", "($b ? $F : $F)"});
}

std::string Expressions::loadPattern(char index) {
  if (!scope.shared.empty() && random_.chance(60)) {
    const SharedArray array = random_.pick(scope.shared);
    if (array.mode == SharedArray::Mode::Read)
      return array.at(fmt::format("$({})${}", array.size, index)) + component(array.components);
    if (array.mode == SharedArray::Mode::Own && index != 'U')
      return array.at(array.detail) + component(array.components);
  }
  return withLetter(random_.pick(loads), 'x', index);
}

std::string Expressions::uintPattern(int depth) {
  const uint32_t choice = random_.below(100);
  if (depth <= 0 || choice < 15) {
    if (!scope.counters.empty() && random_.chance(20)) return random_.pick(scope.counters);
    return random_.pick({"$v", "$v", "$v", "$t", "$U", "$K"});
  }
  if (choice < 22 && side != nullptr) return side->asUint();
  if (choice < 46 || (choice < 50 && dialect_ == Dialect::Portable)) return arithmeticPattern();
  if (choice < 50) {
    return random_.pick({"uint($F)", "uint(int($F))", "uint($F * 1.5)", "uint($F < $F)", "uint(!($F >= $F))",
                         "uint($F != $F)", "uint(isnan($F))", "uint(sign($F))", "uint(int(min($F, $F)))",
                         "uint(int(max($F, $F)))"});
  }
  if (choice < 75) return loadPattern(random_.pick({'i', 'i', 'i', 'i', 'u', 'U'}));
  if (choice < 78 && !scope.owned.empty()) return random_.pick(scope.owned);
  // The compiler bounds an index, and these give another result if it takes one for natural that is not.
  if (choice < 84)
    return random_.pick(
        {"$i", "$i", "uint(int($i) / 3)", "($i / ($t | 1u))", "uint(float($i) * 0.5)", "uint($i <= $i)"});
  if (choice < 90 && scope.inMain)
    return random_.pick({"table[$(5)$u]", "table[$(5)$U]", "kPrimes[$(6)$u]", "quad[$(4)$u]", "pairs[$(2)$u].b.y",
                         "dot(quad.wzyx, quad)"});
  return random_.pick({"($b ? $u : $u)", "($b ? $u : $u)", "uint($b)", "uint(int($f * $f - $f))",
                       "uint(int(floor(min($f, $f) + abs($f))))"});
}

std::string Expressions::uniformPattern(int depth) {
  const uint32_t choice = random_.below(100);
  if (depth <= 0 || choice < 65) return random_.chance(25) ? "$k" : random_.pick(scope.uniforms);
  if (choice < 88) return withLetter(arithmeticPattern(), 'u', 'U');
  return loadPattern('U');
}

std::string Expressions::indexPattern(int depth) {
  if (depth <= 0 || random_.chance(25)) return "$t";
  if (!scope.counters.empty() && random_.chance(15)) return fmt::format("($i + {})", random_.pick(scope.counters));
  return random_.pick({"($i + $k)",
                       "($i - $k)",
                       "($i + $U)",
                       "($i + $U)",
                       "($i - $U)",
                       "($U - $i)",
                       "($i - $t)",
                       "($t - ($i & 7u))",
                       "($i * 2u)",
                       "($i * 3u + $k)",
                       "($i * $U)",
                       "($i << 2)",
                       "($t * $U + $t)",
                       "($t * 16u + $t)",
                       "($t / $p * $U + $t % $p)",
                       "($t % 4u * 17u + $t / 4u * 2u)",
                       "(($t / 8u * gWidth + $t % 8u) / 2u)",
                       "($i + $i)",
                       "($i ^ $k)",
                       "($i ^ $U)",
                       "($i | $k)",
                       "($i / 2u)",
                       "($i >> 2)",
                       "($i / 3u)",
                       "($i % 5u)",
                       "($i / $p)",
                       "($i % $p)",
                       "($i & ($p - 1u))",
                       "($i & (0u - $p))",
                       "uint(int($i) / int($p))",
                       "($i / gWidth)",
                       "($i % ($U | 1u))",
                       "($i & 7u)",
                       "($i & 31u)",
                       "($i & ~3u)",
                       "($i + $K)",
                       "($i * $K)",
                       "min($i, $U)",
                       "uint(max(int($i) - 3, 0))",
                       "uint(clamp(int($i - $k), 0, int($U & 255u)))",
                       "($b ? $i : $i)",
                       "($B ? $i : $i)"});
}

std::string Expressions::boolPattern(int depth) {
  if (depth > 0 && random_.chance(20)) return random_.pick({"($b && $b)", "($b || $b)", "(!$b)", "($b != $b)", "flag"});
  return random_.pick({"($t < $k)", "($t < $U)", "($t >= $U)", "($t == $k)", "($t == 0u)", "($i < $U)", "($i >= $k)",
                       "(int($i) < int($U))", "($U <= $i)", "(($t & $k) == 0u)", "($u < $u)", "(($u & 1u) != 0u)",
                       "(($u & 3u) == 1u)", "(int($u) > 0)", "($f < $f)", "$B"});
}

}  // namespace wavelane::differential
