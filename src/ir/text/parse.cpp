#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "ir/evaluate.h"
#include "ir/text.h"
#include "ir/text/spelling.h"
#include "support/diagnostics.h"
#include "support/text.h"

namespace wavelane::ir {
namespace {

using Word = std::string_view;

constexpr unsigned kMaxDepth = 1000;

template <class Enum, size_t size>
std::optional<Enum> lookUp(const Word (&words)[size], Word word) {
  const auto* found = std::ranges::find(words, word);
  return found == std::end(words) ? std::nullopt : std::optional(static_cast<Enum>(found - words));
}

class Parser {
 public:
  Parser(std::string text, std::string name)
      : sources_(std::make_shared<SourceMap>()),
        file_(sources_->addFile(std::move(name), std::move(text))),
        rest_(file_.text) {
    kernel_.sources = sources_;
    next();
  }

  Kernel run() {
    for (skipLines(); declaration(); skipLines()) endLine();
    region(*kernel_.root, kernel_.body(), 0);
    if (!word_.empty()) fail(word_, "expected an instruction");
    return std::move(kernel_);
  }

 private:
  Location locate(Word word) const { return file_.start + static_cast<size_t>(word.data() - file_.text.data()); }
  [[noreturn]] void fail(Word at, std::string message) const {
    throw CompileError({describe(*sources_, Severity::Error, locate(at), std::move(message))});
  }

  /// Takes the current word. A line's end is the word "\n", and the text's end is empty.
  Word next() {
    const auto skipTo = [&](size_t position) { rest_.remove_prefix(std::min(position, rest_.size())); };
    skipTo(rest_.find_first_not_of(" \t\r"));
    if (rest_.starts_with(';')) skipTo(rest_.find('\n'));
    const size_t end = rest_.starts_with('"') ? rest_.find('"', 1) + 1 : rest_.find_first_of(spelling::kDelimiters);
    const Word taken = std::exchange(word_, rest_.substr(0, std::max<size_t>(end, 1)));
    skipTo(word_.size());
    return taken;
  }

  bool accept(Word word) { return word_ == word && !next().empty(); }
  void expect(Word word) {
    if (!accept(word)) fail(word_, fmt::format("expected '{}'", word));
  }
  bool atLineEnd() const { return word_.empty() || word_ == "\n" || word_ == "}"; }
  void endLine() const {
    if (!atLineEnd()) fail(word_, "expected the end of the line");
  }
  void skipLines() {
    while (word_ == "\n") next();
  }

  template <class Number, class... Base>
  Number number(Word word, Base... base) const {
    const std::optional<Number> value = parseAs<Number>(word, base...);
    if (!value) fail(word, "expected a number");
    return *value;
  }
  uint32_t count() { return number<uint32_t>(next()); }

  template <class Enum, size_t size>
  Enum keyword(const Word (&words)[size]) {
    const std::optional<Enum> found = lookUp<Enum>(words, word_);
    if (!found) fail(word_, fmt::format("expected a word such as '{}'", words[1]));
    next();
    return *found;
  }

  std::string string() {
    if (word_.size() < 2 || word_[0] != '"') fail(word_, "expected a string");
    const Word word = next();
    std::string text;
    for (size_t i = 1; i + 1 < word.size(); ++i) {
      const bool escaped = word[i] == '\\';
      text += escaped ? static_cast<char>(number<uint8_t>(word.substr(i + 1, 2), 16)) : word[i];
      if (escaped) i += 2;
    }
    return text;
  }

  uint64_t literalBits(Word word, Type type) const {
    if (word == "true" || word == "false") return word == "true" ? 1 : 0;
    if (word.starts_with("0x")) return number<uint64_t>(word.substr(2), 16);
    if (!isFloat(type)) return static_cast<uint64_t>(number<int64_t>(word)) & allBits(type);
    return floatBits(type, type == Type::F64 ? number<double>(word) : number<float>(word));
  }

  template <class Meaning>
  void define(std::unordered_map<Word, Meaning>& names, Word name, Meaning meaning) const {
    if (!names.emplace(name, meaning).second) fail(name, fmt::format("'{}' is defined twice", name));
  }
  template <class Meaning>
  Meaning use(const std::unordered_map<Word, Meaning>& names) {
    const auto found = names.find(word_);
    if (found == names.end()) fail(word_, fmt::format("'{}' is not defined", word_));
    next();
    return found->second;
  }

  std::string objectName(char sigil, size_t index) {
    if (!word_.starts_with(sigil)) fail(word_, fmt::format("expected a name that starts with '{}'", sigil));
    define(objects_, word_, static_cast<uint32_t>(index));
    const Word name = next().substr(1);
    return std::string(name.substr(0, name.find(spelling::kRepeatMark)));
  }

  /// A function is named by its locals before it is defined.
  uint32_t functionName() {
    if (!objects_.contains(word_) || !word_.starts_with('&')) {
      const Word word = word_;
      kernel_.functionNames.push_back(objectName('&', kernel_.functionNames.size()));
      return objects_.at(word);
    }
    return use(objects_);
  }

  bool declaration() {
    if (accept("kernel")) {
      kernel_.entry.name = string();
      for (uint32_t& size : kernel_.entry.groupSize) size = count();
      if (accept("wave")) kernel_.entry.waveSize = count();
      kernel_.isWaveForm = accept("waveform");
      for (const auto& [word, widths] : spelling::kFloatControls) {
        if (accept(word)) kernel_.floats.*widths = count();
      }
    } else if (accept("resource")) {
      kernel_.entry.resources.push_back(resource());
    } else if (accept("variable")) {
      kernel_.variables.push_back(variable());
    } else if (accept("message")) {
      kernel_.messages.push_back(string());
    } else {
      return false;
    }
    return true;
  }

  ResourceInfo resource() {
    ResourceInfo info{.name = objectName('@', kernel_.entry.resources.size()), .used = true};
    info.slot = static_cast<uint32_t>(kernel_.entry.resources.size());
    info.kind = keyword<ResourceKind>(spelling::kResourceKinds);
    info.used = info.kind != ResourceKind::DeviceMemory;
    info.element.scalar = keyword<ScalarType>(spelling::kScalars);
    info.element.columns = count();
    info.element.kind = info.element.columns > 1 ? DataType::Kind::Vector : DataType::Kind::Scalar;
    info.element.size = count();
    info.writable = accept("writable");
    info.coherent = accept("coherent");
    info.hasCounter = accept("counter");
    info.comparison = accept("comparison");
    if (accept("array")) info.arraySize = count();
    return info;
  }

  Variable variable() {
    Variable declared{.location = locate(word_)};
    declared.name = objectName('$', kernel_.variables.size());
    declared.space = keyword<Space>(spelling::kSpaces);
    declared.scalar = keyword<ScalarType>(spelling::kScalars);
    declared.components = count();
    while (accept("x")) declared.dimensions.push_back(count());
    if (accept("in")) declared.localTo = functionName();
    for (bool more = accept("="); more; more = accept(",")) {
      declared.contents.push_back(literalBits(next(), declared.type()));
    }
    if (declared.space == Space::GroupShared) {
      kernel_.entry.groupSharedBytes += declared.count() * declared.components * byteSize(declared.type());
    }
    return declared;
  }

  Value* operand() {
    if (word_.starts_with('%')) return use(values_);
    const Word word = next();
    const bool real = !word.starts_with("0x") && word.find_first_of(".e") != Word::npos;
    Type type = word == "true" || word == "false" ? Type::Bool : real ? Type::F32 : Type::I32;
    if (accept(":")) type = keyword<Type>(spelling::kTypes);
    return kernel_.constant(type, literalBits(word, type));
  }

  void suffix(Inst& inst, Word word) const {
    if (word == "precise") {
      inst.precise = true;
    } else if (const auto combine = lookUp<Combine>(spelling::kCombines, word)) {
      inst.combine = *combine;
    } else if (const auto scope = lookUp<Scope>(spelling::kScopes, word)) {
      inst.scope = *scope;
    } else if (const auto hint = lookUp<Hint>(spelling::kHints, word)) {
      inst.hint = *hint;
    } else {
      fail(word, fmt::format("unknown suffix '{}'", word));
    }
  }

  Barrier barrier() {
    Barrier kind;
    if (accept("sync")) kind.execution = keyword<Scope>(spelling::kScopes);
    if (!accept("fence")) return kind;
    kind.memory = keyword<Scope>(spelling::kScopes);
    kind.groupShared = accept("groupshared");
    kind.resources = accept("resources");
    kind.release = !accept("acquire");
    kind.acquire = !accept("release");
    return kind;
  }

  void mnemonic(Inst& inst, Inst& owner) {
    Word word = next();
    inst.location = locate(word);
    if (word == "return" || word == "yield") {
      inst.op = Op::Break;
      inst.target = word == "return" ? kernel_.root : &owner;
      return;
    }
    for (size_t dot = 0; (dot = word.rfind('.')) != Word::npos; word = word.substr(0, dot)) {
      suffix(inst, word.substr(dot + 1));
    }
    const auto* found = std::ranges::find(kOps, word, &OpInfo::text);
    if (found == std::end(kOps)) fail(word, fmt::format("unknown operation '{}'", word));
    inst.op = static_cast<Op>(found - kOps);
    if (has(inst.op, kTerminator)) inst.target = inst.op == Op::Break ? use(labels_) : &owner;
    if (inst.op == Op::Call) inst.target = use(functions_);
    if (inst.op == Op::Function) {
      define(functions_, word_, &inst);
      inst.object = functionName();
    }
    if (word_.starts_with('^')) define(labels_, next(), &inst);
    if (has(inst.op, kVariable | kResource)) inst.object = use(objects_);
    if (has(inst.op, kSampler)) inst.sampler = use(objects_);
    if (inst.op == Op::Barrier) inst.barrier = barrier();
    if (word_.starts_with('!')) inst.object = number<uint32_t>(next().substr(1));
    if (word_.starts_with('#')) inst.immediate = number<uint32_t>(next().substr(1));
  }

  Value* newValue(Word name, Type type, Inst* def) {
    Value* value = kernel_.newValue(type, def);
    define(values_, name, value);
    return value;
  }

  Inst* instruction(Inst& owner, unsigned depth) {
    Inst* inst = kernel_.newInst(Op::Block);
    while (word_.starts_with('%')) {
      const Word name = next();
      expect(":");
      inst->results.push_back(newValue(name, keyword<Type>(spelling::kTypes), inst));
      if (!accept(",")) expect("=");
    }
    mnemonic(*inst, owner);
    for (bool more = !atLineEnd() && word_ != "{"; more; more = accept(",")) {
      if (inst->op == Op::Function) {
        const Word name = next();
        expect(":");
        inst->parameters.push_back(newValue(name, keyword<Type>(spelling::kTypes), inst));
        continue;
      }
      const Word parameter = inst->op == Op::Loop ? next() : "";
      if (inst->op == Op::Loop) expect("=");
      inst->operands.push_back(operand());
      if (inst->op == Op::Loop) inst->parameters.push_back(newValue(parameter, inst->operands.back()->type, inst));
    }
    if (has(inst->op, kConstruct)) regions(*inst, depth + 1);
    endLine();
    return inst;
  }

  void regions(Inst& construct, unsigned depth) {
    if (depth > kMaxDepth) fail(word_, fmt::format("constructs are nested more than {} deep", kMaxDepth));
    construct.regions.resize(construct.op == Op::If ? 2 : 1);
    for (Region& nested : construct.regions) {
      if (&nested == &construct.regions.front() || accept("else")) {
        expect("{");
        region(construct, nested, depth);
        expect("}");
      } else {
        terminate(construct, nested);
      }
    }
  }

  void region(Inst& owner, Region& insts, unsigned depth) {
    for (skipLines(); !atLineEnd(); skipLines()) insts.push_back(instruction(owner, depth));
    terminate(owner, insts);
  }

  void terminate(Inst& owner, Region& insts) {
    if (!insts.empty() && has(insts.back()->op, kTerminator)) return;
    insts.push_back(kernel_.newInst(owner.op == Op::Loop ? Op::Continue : Op::Break));
    insts.back()->target = &owner;
  }

  std::shared_ptr<SourceMap> sources_;
  const SourceFile& file_;
  Word rest_;
  Word word_;
  Kernel kernel_;
  std::unordered_map<Word, Value*> values_;
  std::unordered_map<Word, Inst*> labels_;
  std::unordered_map<Word, Inst*> functions_;
  std::unordered_map<Word, uint32_t> objects_;
};

}  // namespace

Kernel parse(std::string text, std::string name) { return Parser(std::move(text), std::move(name)).run(); }

}  // namespace wavelane::ir
