#include "differential/protocols.h"

#include <fmt/core.h>

namespace wavelane::differential {

using fmt::format;

Protocols::Protocols(Resources& resources, Random& random, const Shape& shape) : random_(random), shape_(shape) {
  const std::string plain = "RWStructuredBuffer<uint>";
  const std::string coherent = "globallycoherent " + plain;
  const std::string perGroup = format("count: {}", shape.total() / shape.threads());
  resources.add("OutPublished", random.chance(50) ? coherent : plain, "count: 2");
  resources.add("OutDraw", plain, format("count: {}", 2 * shape.total()));
  resources.add("OutLast", plain, "count: 1");
  resources.add("OutLock", plain, "count: 1");
  resources.add("OutGuarded", coherent, "count: 1");
  resources.add("OutHeld", plain, perGroup);
  resources.add("OutReady", plain, perGroup);
  resources.add("OutPassed", coherent, perGroup);
}

std::string Protocols::atomicLoad(const std::string& place) {
  return format("{}({}, 0u, seen);", random_.pick({"InterlockedAdd", "InterlockedOr", "InterlockedMax"}), place);
}

std::string Protocols::spin(const std::string& attempt, const std::string& success) {
  const std::string forms[] = {
      format("do {{ {} }} while (!({}));", attempt, success),
      format("while (true) {{ {} if ({}) break; }}", attempt, success),
      format("for (bool done = false; !done;) {{ {} if ({}) done = true; }}", attempt, success),
      format("for (uint tries = 0u; tries != 0xFFFFFFFFu; ++tries) {{ {} if ({}) break; }}", attempt, success)};
  return "uint seen;\n" + forms[random_.below(std::size(forms))];
}

// A second dispatch goes on from the first one's tickets, so it never draws the last.
std::string Protocols::lastThread() {
  const char* draw = random_.pick({"ticket = OutDraw.IncrementCounter();", "InterlockedAdd(OutDraw[0], 1u, ticket);"});
  return format(
      "{{\nInterlockedAdd(OutPublished[flat & 1u], $u);\nDeviceMemoryBarrier();\nuint ticket, seen;\n{}\n"
      "if (ticket == {}u) {{\nDeviceMemoryBarrier();\n{}\nOutLast[0] = seen;\n}}\n}}",
      draw, shape_.total() - 1, atomicLoad(format("OutPublished[{}]", random_.below(2))));
}

// The largest total that a group's lock ever guards is its final one.
std::string Protocols::lockedSum() {
  const bool inGroup = random_.chance(60);
  const char* lock = inGroup ? "groupLock" : "OutLock[0]";
  const char* fence = inGroup ? "GroupMemoryBarrier();" : "DeviceMemoryBarrier();";
  const char* update =
      inGroup ? "groupTotal += part; InterlockedMax(OutHeld[flatGroup], groupTotal);" : "OutGuarded[0] += part;";
  const std::string attempt = random_.pick({format("InterlockedCompareExchange({}, 0u, 1u, seen);", lock),
                                            format("InterlockedExchange({}, 1u, seen);", lock)});
  return format(
      "{{\nuint part = WaveActiveSum($u & 255u);\nif (WaveIsFirstLane()) {{\n{0}\n{1}\n{2}\n{1}\n"
      "InterlockedExchange({3}, 0u, seen);\n}}\n}}",
      spin(attempt, "seen == 0u"), fence, update, lock);
}

std::string Protocols::relay() {
  return format(
      "{{\nuint place = ({}u / WaveGetLaneCount()) - tid / WaveGetLaneCount(), got = 0u;\n"
      "if (WaveIsFirstLane()) {{\n{}\nGroupMemoryBarrier();\ngot = relayed;\nrelayed = got * 31u + $u;\n"
      "GroupMemoryBarrier();\nInterlockedAdd(turn, 1u);\n}}\nv1 += WaveReadLaneFirst(got);\n}}",
      shape_.threads() - 1, spin(atomicLoad("turn"), "seen == place"));
}

// In a second dispatch a group finds its own flag set, and stays out.
std::string Protocols::chain() {
  return format(
      "if (tid == {}u) {{\nuint again, got = 0u;\nInterlockedOr(OutReady[flatGroup], 0u, again);\n"
      "if (again == 0u) {{\nif (flatGroup != 0u) {{\n{}\nDeviceMemoryBarrier();\ngot = OutPassed[flatGroup - 1u];\n}}\n"
      "OutPassed[flatGroup] = got * 31u + $u;\nDeviceMemoryBarrier();\nInterlockedOr(OutReady[flatGroup], 1u);\n}}\n"
      "v2 += got;\n}}",
      random_.below(shape_.threads()), spin(atomicLoad("OutReady[flatGroup - 1u]"), "seen != 0u"));
}

}  // namespace wavelane::differential
