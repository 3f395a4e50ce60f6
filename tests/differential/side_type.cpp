#include "differential/side_type.h"

#include <fmt/core.h>

namespace wavelane::differential {

using fmt::format;

SideType::SideType(Random& random, Dialect dialect)
    : random_(random),
      dialect_(dialect),
      name_(dialect == Dialect::Portable ? "float"
                                         : random.pick({"float", "float", "half", "double", "int", "int16_t",
                                                        "uint16_t", "int64_t", "uint64_t"})),
      side_(dialect == Dialect::Portable ? 2 : random.pick({2, 3, 9})) {}

uint32_t SideType::bytes() const {
  return name_ == "half" || name_.ends_with("16_t") ? 2 : name_ == "double" || name_.ends_with("64_t") ? 8 : 4;
}

std::string SideType::declarations() const {
  return format(
      "static $T side = 1;\nstatic $T3 sides = $T3(2, 3, 4);\nstatic $T2x3 grid = $T2x3(1, 2, 3, 4, 5, 6);\n"
      "static $T cells[{0}][{0}]{1};",
      side_, side_ == 2 ? " = {{1, 2}, {3, 4}}" : "");
}

std::string SideType::toUint(const std::string& expression) const {
  if (isFloat()) return format("uint(int({} * 4))", expression);
  return bytes() == 8 ? format("(uint({0}) + uint({0} >> 32))", expression) : format("uint({})", expression);
}

std::string SideType::digest() const {
  return format("{} + 3u * {} + 5u * {}", toUint("(side + cells[1][1])"), toUint("(sides.x + sides.y - sides.z)"),
                toUint("(grid._12 + grid._21 - grid._23)"));
}

std::string SideType::settled(const std::string& expression) const {
  return isFloat() ? format("(floor(clamp({}, $T(-8), $T(8)) * 2) * $T(0.5))", expression) : "(" + expression + ")";
}

std::string SideType::cell(char index) const { return format("cells[$({0})${1}][$({0})$u]", side_, index); }

std::string SideType::leaf() {
  if (random_.chance(50)) {
    return random_.pick<std::string>({"side", "side", "side", "sides.y", "sides[$(3)$u]", "grid._21", "$T(3)",
                                      "grid[$(2)$u][$(3)$i]", "grid[$(2)$U].z", cell('u'), cell('U')});
  }
  const char from = random_.pick({'u', 'u', 'i', 'U'});
  if (isFloat()) return format("($T(int(${} & 31u) - 16) * $T(0.5))", from);
  if (bytes() == 8 && random_.chance(50)) return format("(($T(${0}) << 32) | $T(${0}))", from);
  return format(random_.chance(50) ? fmt::runtime("$T(${})") : fmt::runtime("$T(int(${}))"), from);
}

std::string SideType::integerOperation() {
  return random_.pick({"($w - $w)", "($w * $w)", "($w ^ $w)", "($w & $w)", "($w | $w)", "(~$w)", "($w << $T($u))",
                       "($w >> $T($u))", "($w >> 5)", "($w << 9)", "($w / ($w ^ $T(gZero)))", "($w % ($w ^ $T(gZero)))",
                       "($w / 7)", "($w % 8)", "($w + $T($K))", "($w * $T($K))", "$T($F)", "$T(reversebits($w))"});
}

std::string SideType::value(int depth) {
  if (depth <= 0 || random_.chance(25)) return leaf();
  if (random_.chance(45)) {
    return random_.pick<std::string>({"min($w, $w)", "max($w, $w)", "(-$w)", "abs($w)", "($b ? $w : $w)",
                                      settled("$w + $w"), settled("mad($w, $w, $w)"),
                                      settled("dot(sides, grid[$(2)$u])")});
  }
  if (!isFloat()) return integerOperation();
  return random_.pick<std::string>({"floor($w)", "ceil($w)", "trunc($w)", "round($w)", "frac($w)", "saturate($w)",
                                    "$T(sign($w))", "step($w, $w)", settled("$w * $w - $w"), settled("$w / 4"),
                                    settled("lerp($w, $w, $T(0.25))"), settled("$T($f)")});
}

std::string SideType::asUint() {
  if (random_.chance(25)) return random_.pick({"uint($w < $w)", "uint($w >= $T($k & 7u))", "uint($w == $w)"});
  if (isFloat()) return dialect_ == Dialect::Direct3D && random_.chance(30) ? "uint($w)" : toUint("$w");
  return random_.pick({"uint($w)", "uint($w)", bytes() == 8 ? "uint($w >> 29)" : "uint($w >> 3)", "countbits($w)",
                       "firstbithigh($w)", "firstbitlow($w)", "uint(int(float($w) * 0.25))"});
}

std::string SideType::assignment() {
  return random_.pick<std::string>(
      {"side = $w;", "side = $w;", "side = " + settled("side + $w") + ";", "sides[$(3)$u] = $w;",
       "sides.zx = $T2($w, sides.y);", "sides = " + settled("sides.yzx * $w") + ";", "grid[$(2)$u][$(3)$u] = $w;",
       "grid[$(2)$u] = sides;", "grid[$(2)$U].zy = sides.xy;", "sides = grid[$(2)$u];",
       "sides.xy = " + settled("mul(grid, sides)") + ";", "sides.yz = transpose(grid)[$(3)$u];", cell('u') + " = $w;",
       cell('U') + " = $w;", "$v += " + asUint() + ";", "$v ^= " + asUint() + ";"});
}

std::string SideType::wave() {
  // A whole wave's sum would round in 16 bits.
  if (name_ != "half" && random_.chance(50))
    return "side = " + settled(random_.pick({"WaveActiveSum($w)", "WavePrefixSum($w)"})) + ";";
  return random_.pick({"side = WaveActiveMin($w);", "side = WaveActiveMax($w);", "sides = WaveReadLaneFirst(sides);"});
}

}  // namespace wavelane::differential
