#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <unordered_set>
#include <utility>

#include "ir/evaluate.h"
#include "ir/text.h"
#include "ir/text/spelling.h"

namespace wavelane::ir {
namespace {

template <size_t size, class Enum>
std::string_view spell(const std::string_view (&words)[size], Enum value) {
  return words[static_cast<size_t>(value)];
}

std::string literal(Type type, uint64_t bits) {
  if (type == Type::Bool) return bits != 0 ? "true" : "false";
  if (isInteger(type)) {
    const int64_t number = signExtend(type, bits);
    return number > -65536 && number <= 65536 ? fmt::format("{}", number) : fmt::format("{:#x}", bits);
  }
  const double number = floatValue(type, bits);
  if (!std::isfinite(number)) return fmt::format("{:#x}", bits);
  const std::string text =
      type == Type::F64 ? fmt::format("{}", number) : fmt::format("{}", static_cast<float>(number));
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string stringLiteral(std::string_view text) {
  std::string result = "\"";
  for (unsigned char letter : text) {
    const bool plain = letter >= ' ' && letter != '"' && letter != '\\';
    result += plain ? std::string(1, static_cast<char>(letter)) : fmt::format("\\{:02x}", letter);
  }
  return result + '"';
}

/// One distinct word for each declaration.
template <class Declaration, class Name>
std::vector<std::string> labels(char sigil, const std::vector<Declaration>& declarations, Name nameOf) {
  std::vector<std::string> result;
  std::unordered_set<std::string> taken;
  for (const Declaration& declaration : declarations) {
    std::string label = sigil + std::invoke(nameOf, declaration);
    for (char& letter : label) {
      if (letter == spelling::kRepeatMark || spelling::kDelimiters.find(letter) != std::string_view::npos) letter = '_';
    }
    if (!taken.insert(label).second) label += spelling::kRepeatMark + std::to_string(result.size());
    result.push_back(std::move(label));
  }
  return result;
}

bool combines(Op op) {
  return isOneOf(op, {Op::WaveReduce, Op::WaveCluster, Op::WavePrefix}) ||
         (has(op, kAtomic) && hasOperand(op, Role::Data));
}

/// It also prints broken kernels, for the validator.
class Printer {
 public:
  Printer(const Kernel& kernel, const Annotator& annotate)
      : kernel_(kernel),
        annotate_(annotate),
        resources_(labels('@', kernel.entry.resources, &ResourceInfo::name)),
        variables_(labels('$', kernel.variables, &Variable::name)),
        functions_(labels('&', kernel.functionNames, std::identity())) {
    findTargets(*kernel.root);
  }

  std::string run() {
    const EntryPointInfo& entry = kernel_.entry;
    put("kernel {} {} {} {}", stringLiteral(entry.name), entry.groupSize[0], entry.groupSize[1], entry.groupSize[2]);
    if (entry.waveSize != 0) put(" wave {}", entry.waveSize);
    if (kernel_.isWaveForm) out_ += " waveform";
    for (const auto& [word, widths] : spelling::kFloatControls) {
      if (kernel_.floats.*widths != 0) put(" {} {}", word, kernel_.floats.*widths);
    }
    out_ += '\n';
    for (size_t i = 0; i < resources_.size(); ++i) resource(resources_[i], entry.resources[i]);
    for (size_t i = 0; i < variables_.size(); ++i) variable(variables_[i], kernel_.variables[i]);
    for (const std::string& message : kernel_.messages) put("message {}\n", stringLiteral(message));
    region(*kernel_.root, kernel_.body(), 0);
    return std::move(out_);
  }

 private:
  template <class... Arguments>
  void put(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    out_ += fmt::format(format, std::forward<Arguments>(arguments)...);
  }

  static bool yields(const Inst& inst, const Inst& owner) {
    return inst.op == Op::Break && inst.target == &owner && owner.op != Op::Loop;
  }
  bool implied(const Inst& inst, const Inst& owner) const {
    return yields(inst, owner) && inst.operands.empty() && (!annotate_ || annotate_(inst).empty());
  }

  void findTargets(const Inst& owner) {
    for (const Region& region : owner.regions) {
      for (const Inst* inst : region) {
        if (inst->op == Op::Break && !yields(*inst, owner)) targets_.insert(inst->target);
        findTargets(*inst);
      }
    }
  }

  void resource(const std::string& label, const ResourceInfo& info) {
    put("resource {} {} {} {} {}", label, spell(spelling::kResourceKinds, info.kind),
        spell(spelling::kScalars, info.element.scalar), info.element.columns, info.element.size);
    if (info.writable) out_ += " writable";
    if (info.coherent) out_ += " coherent";
    if (info.hasCounter) out_ += " counter";
    if (info.comparison) out_ += " comparison";
    if (info.arraySize != 0) put(" array {}", info.arraySize);
    out_ += '\n';
  }

  void variable(const std::string& label, const Variable& declared) {
    put("variable {} {} {} {}", label, spell(spelling::kSpaces, declared.space),
        spell(spelling::kScalars, declared.scalar), declared.components);
    for (uint32_t dimension : declared.dimensions) put(" x {}", dimension);
    if (declared.localTo) put(" in {}", functions_[*declared.localTo]);
    const char* separator = " = ";
    for (uint64_t bits : declared.contents) put("{}{}", std::exchange(separator, ", "), literal(declared.type(), bits));
    out_ += '\n';
  }

  std::string name(const Value* value) {
    if (value == nullptr) return "null";
    if (!value->isConstant()) return fmt::format("%{}", numbers_.try_emplace(value, numbers_.size()).first->second);
    const Type type = value->type;
    const bool evident =
        type == Type::Bool || type == Type::I32 || (type == Type::F32 && std::isfinite(floatValue(type, value->bits)));
    return literal(type, value->bits) + (evident ? "" : fmt::format(":{}", nameOf(type)));
  }

  void label(const Inst* construct) { put(" ^{}", labels_.try_emplace(construct, labels_.size()).first->second); }
  void object(const std::vector<std::string>& names, uint32_t index) {
    put(" {}", index < names.size() ? names[index] : "?");
  }

  void barrier(const Barrier& kind) {
    if (kind.execution != Scope::Thread) put(" sync {}", spell(spelling::kScopes, kind.execution));
    if (!kind.isFence()) return;
    put(" fence {}", spell(spelling::kScopes, kind.memory));
    if (kind.groupShared) out_ += " groupshared";
    if (kind.resources) out_ += " resources";
    if (!kind.release) out_ += " acquire";
    if (!kind.acquire) out_ += " release";
  }

  void mnemonic(const Inst& inst, const Inst& owner) {
    if (inst.op == Op::Break && (inst.target == kernel_.root || yields(inst, owner))) {
      out_ += inst.target == kernel_.root ? "return" : "yield";
      return;
    }
    out_ += info(inst.op).text;
    if (combines(inst.op)) put(".{}", spell(spelling::kCombines, inst.combine));
    if (inst.scope != Scope::Device) put(".{}", spell(spelling::kScopes, inst.scope));
    if (inst.hint != Hint::None) put(".{}", spell(spelling::kHints, inst.hint));
    if (inst.precise && isArithmetic(inst.op)) out_ += ".precise";
    if (inst.op == Op::Function) object(functions_, inst.object);
    if (inst.op == Op::Call) object(functions_, inst.target != nullptr ? inst.target->object : UINT32_MAX);
    if (inst.op == Op::Break) label(inst.target);
    if (targets_.contains(&inst)) label(&inst);
    if (has(inst.op, kVariable)) object(variables_, inst.object);
    if (has(inst.op, kResource)) object(resources_, inst.object);
    if (has(inst.op, kSampler)) object(resources_, inst.sampler);
    if (inst.op == Op::Print || inst.op == Op::AssertFailed) put(" !{}", inst.object);
    if (inst.op == Op::Barrier) barrier(inst.barrier);
    if (inst.immediate != 0) put(" #{}", inst.immediate);
  }

  void instruction(const Inst& inst, const Inst& owner, size_t indent) {
    out_.append(indent, ' ');
    for (const Value* result : inst.results) {
      put("{}:{}{}", name(result), nameOf(result->type), result == inst.results.back() ? " = " : ", ");
    }
    mnemonic(inst, owner);
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      out_ += i == 0 ? " " : ", ";
      if (i < inst.parameters.size()) put("{} = ", name(inst.parameters[i]));
      out_ += name(inst.operands[i]);
    }
    for (size_t i = 0; inst.op == Op::Function && i < inst.parameters.size(); ++i)
      put("{}{}:{}", i == 0 ? " " : ", ", name(inst.parameters[i]), nameOf(inst.parameters[i]->type));
    if (!inst.regions.empty()) out_ += " {";
    if (const std::string comment = annotate_ ? annotate_(inst) : ""; !comment.empty()) put("  ; {}", comment);
    out_ += '\n';
    for (const Region& nested : inst.regions) {
      if (&nested != &inst.regions.front()) {
        if (nested.size() == 1 && implied(*nested[0], inst)) continue;
        put("{:{}}}} else {{\n", "", indent);
      }
      region(inst, nested, indent + 2);
    }
    if (!inst.regions.empty()) put("{:{}}}}\n", "", indent);
  }

  void region(const Inst& owner, const Region& insts, size_t indent) {
    for (const Inst* inst : insts) {
      if (inst != insts.back() || !implied(*inst, owner)) instruction(*inst, owner, indent);
    }
  }

  const Kernel& kernel_;
  const Annotator& annotate_;
  std::vector<std::string> resources_;
  std::vector<std::string> variables_;
  std::vector<std::string> functions_;
  std::unordered_set<const Inst*> targets_;
  std::unordered_map<const Value*, size_t> numbers_;
  std::unordered_map<const Inst*, size_t> labels_;
  std::string out_;
};

}  // namespace

std::string_view nameOf(Type type) { return spell(spelling::kTypes, type); }

std::string print(const Kernel& kernel, const Annotator& annotate) { return Printer(kernel, annotate).run(); }

}  // namespace wavelane::ir
