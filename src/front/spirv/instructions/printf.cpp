// debugPrintfEXT. Its format is C's, but for vectors, as in "%1.2v3f", and two more spellings for 64 bits. The IR's
// Print takes scalars, so a vector's conversion is repeated for each component.
#include <algorithm>
#include <string_view>

#include "front/spirv/instructions/handlers.h"
#include "front/spirv/translate/scalars.h"
#include "ir/math.h"

namespace wavelane::spirv_reader {
namespace {

constexpr uint32_t kDebugPrintf = 1;

/// Takes those of the characters that start the text.
std::string_view takeAny(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

/// Takes the conversion that follows a '%', and gives C's for one of its components. Gives nothing if there is none.
std::string takeConversion(std::string_view& text, bool wideArgument) {
  std::string_view rest = text;
  std::string flags(takeAny(rest, "+- #0123456789."));
  if (!takeAny(rest, "v").empty()) takeAny(rest, "234");
  flags += takeAny(rest, "+- #0123456789.");
  takeAny(rest, "hl");
  if (rest.empty() || std::string_view("diuxXocfFeEgGaAp").find(rest[0]) == std::string_view::npos) return "";
  text = rest.substr(wideArgument && rest.starts_with("ul") ? 2 : 1);
  return rest[0] == 'p' ? "0x%" + flags + 'x' : "%" + flags + rest[0];
}

/// As in C, a narrow integer keeps its value, whatever the conversion.
Values promoted(Translator& t, Id id) {
  const bool isSigned = ir::math::isSigned(t.objects[id].type->scalar);
  const auto promote = [&](Value* x) {
    return isInteger(x->type) && bitWidth(x->type) < 32 ? resize(t.b, x, ir::Type::I32, isSigned) : x;
  };
  return each(promote, t.objects.data(id));
}

}  // namespace

void debugPrintf(Translator& t, const Instruction& inst) {
  if (inst[1] != kDebugPrintf) return;
  const auto format = t.binary.strings.find(inst[2]);
  if (format == t.binary.strings.end()) t.invalid("the format of DebugPrintf must be an OpString");
  const std::string written = format->second.string(0);
  t.spend(written.size());

  std::string message;
  Values scalars;
  std::span<const uint32_t> arguments = inst.from(3);
  for (std::string_view rest = written; !rest.empty();) {
    const bool converts = rest[0] == '%' && !rest.starts_with("%%") && !arguments.empty();
    const std::string_view start = rest.substr(0, rest.starts_with("%%") ? 2 : 1);
    rest.remove_prefix(start.size());
    const Values components = converts ? promoted(t, arguments[0]) : Values{};
    const std::string conversion = components.empty() ? "" : takeConversion(rest, bitWidth(components[0]->type) == 64);
    if (conversion.empty()) {
      message += start;
      continue;
    }
    for (size_t i = 0; i < components.size(); ++i) message += (i == 0 ? "" : ", ") + conversion;
    scalars.insert(scalars.end(), components.begin(), components.end());
    arguments = arguments.subspan(1);
  }
  // Vulkan's tools show each call as a message of its own.
  if (!message.ends_with('\n')) message += '\n';
  t.b.emit(ir::Op::Print, std::move(scalars))->object = static_cast<uint32_t>(t.kernel.messages.size());
  t.kernel.messages.push_back(std::move(message));
}

}  // namespace wavelane::spirv_reader
