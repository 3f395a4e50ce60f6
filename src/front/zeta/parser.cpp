#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "front/zeta/lexer.h"
#include "front/zeta/syntax.h"

namespace wavelane::zeta {
namespace {

using Text = std::string_view;

constexpr uint32_t kMaxNesting = 200;
constexpr Text kKeywords[] = {"as",  "break",  "const",  "continue", "else", "false", "fn",
                              "for", "if",     "impl",   "in",       "let",  "loop",  "mut",
                              "pub", "return", "static", "struct",   "true", "while"};
/// Rust has these, so they deserve a better message than an unknown name.
constexpr Text kUnsupported[] = {"enum", "match", "mod", "trait", "type", "unsafe", "use", "where"};

enum Level : int { kAssignment = 1, kRange = 2, kComparison = 5, kCast = 12 };

/// A longer operator comes before its prefixes.
constexpr std::pair<Text, int> kOperators[] = {{"<<=", kAssignment},
                                               {">>=", kAssignment},
                                               {"..=", kRange},
                                               {"+=", kAssignment},
                                               {"-=", kAssignment},
                                               {"*=", kAssignment},
                                               {"/=", kAssignment},
                                               {"%=", kAssignment},
                                               {"&=", kAssignment},
                                               {"|=", kAssignment},
                                               {"^=", kAssignment},
                                               {"..", kRange},
                                               {"||", 3},
                                               {"&&", 4},
                                               {"==", kComparison},
                                               {"!=", kComparison},
                                               {"<=", kComparison},
                                               {">=", kComparison},
                                               {"<<", 9},
                                               {">>", 9},
                                               {"=", kAssignment},
                                               {"<", kComparison},
                                               {">", kComparison},
                                               {"|", 6},
                                               {"^", 7},
                                               {"&", 8},
                                               {"+", 10},
                                               {"-", 10},
                                               {"*", 11},
                                               {"/", 11},
                                               {"%", 11},
                                               {"as", kCast}};

template <size_t size>
bool among(const Text (&words)[size], Text word) {
  return std::ranges::find(words, word) != std::end(words);
}

class Parser {
 public:
  Parser(const SourceFile& file, Diagnostics& diagnostics)
      : tokens_(tokenize(file, diagnostics)), diagnostics_(diagnostics) {}

  Source source() {
    Source result;
    while (token().kind != Token::Kind::End) {
      Function function = prefix();
      if (sees("fn") || function.groupSize) {
        result.functions.push_back(rest(std::move(function)));
      } else if (accept("struct")) {
        result.structs.push_back(structure());
      } else if (accept("impl")) {
        implementation(result.functions);
      } else if (sees("const") || sees("static")) {
        result.globals.push_back(binding());
      } else {
        expected("'fn', 'struct', 'impl', 'const' or 'static'");
      }
    }
    return result;
  }

  Expr wholeExpression() {
    Expr result = expression();
    if (token().kind != Token::Kind::End) expected("the end of the value");
    return result;
  }

 private:
  /// Counts the parser's own recursion, and says whether `Name {` starts a struct literal, as it does in brackets.
  class Nested {
   public:
    Nested(Parser& parser, bool structs) : parser_(parser), outer_(std::exchange(parser.structs_, structs)) {
      parser.limit(++parser.depth_);
    }
    ~Nested() {
      --parser_.depth_;
      parser_.structs_ = outer_;
    }

   private:
    Parser& parser_;
    bool outer_;
  };

  const Token& token(size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
  /// The source is terminated, so reading on from a token is safe.
  bool sees(Text text) const {
    if (token().kind != Token::Kind::Punctuation) return token().text == text;
    return std::mismatch(text.begin(), text.end(), token().text.data()).first == text.end();
  }
  bool accept(Text text) {
    if (!sees(text)) return false;
    at_ += token().kind == Token::Kind::Punctuation ? text.size() : 1;
    return true;
  }
  void expect(Text text) {
    if (!accept(text)) expected(fmt::format("'{}'", text));
  }
  [[noreturn]] void fail(DiagnosticKind kind, std::string message) const {
    diagnostics_.fatal(kind, token().location, std::move(message));
  }
  [[noreturn]] void expected(Text what) const {
    if (among(kUnsupported, token().text)) fail(diag::Unsupported, fmt::format("Zeta has no '{}'", token().text));
    if (token().kind == Token::Kind::End)
      fail(diag::Syntax, fmt::format("expected {} before the end of the file", what));
    fail(diag::Syntax, fmt::format("expected {} before '{}'", what, token().text));
  }
  void limit(uint32_t depth) const {
    if (depth > kMaxNesting) fail(diag::Limit, fmt::format("this is nested more than {} deep", kMaxNesting));
  }

  Expr start(Kind kind, Text text = {}) const { return {.kind = kind, .location = token().location, .text = text}; }
  void add(Expr& parent, Expr part) const {
    parent.height = std::max(parent.height, part.height + 1);
    limit(parent.height);
    parent.parts.push_back(std::move(part));
  }
  template <class... Parts>
  Expr with(Expr parent, Parts... parts) const {
    (add(parent, std::move(parts)), ...);
    return parent;
  }

  /// Records that the node covers the tokens from `first` to the one last taken.
  Expr startingAt(Location first, Expr node) const {
    node.first = first;
    node.last = tokens_[at_ - 1].location;
    return node;
  }

  Text name() {
    const Text word = token().text;
    if (token().kind != Token::Kind::Word || among(kKeywords, word) || among(kUnsupported, word)) expected("a name");
    ++at_;
    return word;
  }

  template <class Item>
  void list(Text close, Item&& item) {
    const Nested nested(*this, true);
    while (!accept(close)) {
      item();
      if (!sees(close) && !accept(",")) expected(fmt::format("',' or '{}'", close));
    }
  }
  void arguments(Expr& parent, Text close = ")") {
    list(close, [&] { add(parent, expression()); });
  }

  // Items

  Function prefix() {
    Function function;
    while (accept("#")) {
      expect("[");
      Expr attribute = start(Kind::Call);
      attribute.text = name();
      if (accept("(")) arguments(attribute);
      expect("]");
      if (attribute.text == "group_size") {
        function.groupSize = std::move(attribute);
      } else if (attribute.text != "derive" && attribute.text != "inline" && attribute.text != "repr") {
        diagnostics_.error(
            diag::InvalidAttribute, attribute.location,
            fmt::format("unknown attribute '{}'{}", attribute.text, suggestName(attribute.text, {"group_size"})));
      }
    }
    function.isPublic = accept("pub");
    if (token(1).text == "fn") accept("const");
    return function;
  }

  Function rest(Function function) {
    expect("fn");
    function.location = token().location;
    function.name = name();
    genericParameters(function.generics);
    expect("(");
    list(")", [&] { function.parameters.push_back(parameter()); });
    if (accept("->")) function.result = type();
    function.body = block();
    return function;
  }

  Declarator parameter() {
    Expr reference = start(Kind::Reference);
    const bool byReference = accept("&");
    accept("mut");
    if (byReference && !sees("self")) expected("'self'");
    if (!sees("self")) return declarator();
    Declarator self{"self", token().location, start(Kind::Name, "Self")};
    if (byReference) self.type = with(std::move(reference), std::move(self.type));
    ++at_;
    return self;
  }

  Declarator declarator() {
    Declarator result{.location = token().location};
    result.name = name();
    expect(":");
    result.type = type();
    return result;
  }

  void genericParameters(std::vector<Declarator>& generics) {
    if (!accept("<")) return;
    list(">", [&] {
      if (accept("const")) {
        generics.push_back(declarator());
      } else {
        generics.push_back({token().text, token().location});
        name();
      }
    });
  }

  Struct structure() {
    Struct result{.location = token().location};
    result.name = name();
    genericParameters(result.generics);
    expect("{");
    list("}", [&] {
      accept("pub");
      result.fields.push_back(declarator());
    });
    return result;
  }

  void implementation(std::vector<Function>& functions) {
    std::vector<Declarator> generics;
    genericParameters(generics);
    const Expr owner = type();
    for (expect("{"); !accept("}");) {
      Function function = prefix();
      function.owner = owner;
      function.generics = generics;
      function.ownerGenerics = generics.size();
      functions.push_back(rest(std::move(function)));
    }
  }

  Expr binding() {
    const Text keyword = tokens_[at_++].text;
    accept("mut");
    Expr result = start(keyword == "let" ? Kind::Let : keyword == "const" ? Kind::Const : Kind::Static);
    result.text = name();
    Expr declared;
    if (accept(":")) declared = type();
    Expr value;
    if (accept("=")) value = expression();
    result = with(std::move(result), std::move(declared), std::move(value));
    expect(";");
    return result;
  }

  // Types

  Expr type() {
    const Nested nested(*this, true);
    const Location first = token().location;
    Expr result = start(sees("&") ? Kind::Reference : sees("[") ? Kind::Repeat : Kind::Name);
    if (accept("&")) {
      accept("mut");
      return startingAt(first, with(std::move(result), type()));
    }
    if (accept("[")) {
      add(result, type());
      if (!accept(";"))
        fail(diag::Syntax, "an array's type needs a length, as in [u32; 4]; Vec<T> has one at run time");
      add(result, expression());
      expect("]");
      return startingAt(first, std::move(result));
    }
    result.text = name();
    if (accept("<") || accept("::<")) genericArguments(result);
    return startingAt(first, std::move(result));
  }

  void genericArguments(Expr& named) {
    list(">", [&] {
      const bool value = token().kind == Token::Kind::Number || sees("{") || sees("-");
      named.generics.push_back(value ? unary() : type());
    });
  }

  // Expressions

  Expr expression(int least = kAssignment) {
    const Nested nested(*this, structs_);
    const Location first = token().location;
    Expr left = unary();
    for (int previous = 0;;) {
      const auto* found = std::ranges::find_if(kOperators, [&](const auto& op) { return sees(op.first); });
      if (found == std::end(kOperators) || found->second < least) return left;
      const auto [text, level] = *found;
      if (level == kComparison && previous == kComparison)
        fail(diag::Syntax, "comparisons do not chain; join them with '&&'");
      Expr node = start(level == kRange ? Kind::Range : level == kCast ? Kind::Cast : Kind::Binary, text);
      if (level == kAssignment) node = start(Kind::Assign, text.substr(0, text.size() - 1));
      accept(text);
      Expr right = level == kCast ? castType() : expression(level == kAssignment ? level : level + 1);
      left = startingAt(first, with(std::move(node), std::move(left), std::move(right)));
      previous = level;
    }
  }

  /// In `x as u32 < y`, the `<` compares.
  Expr castType() {
    if (token().text.starts_with("vec")) return type();
    Expr result = start(Kind::Name);
    result.text = name();
    return result;
  }

  Expr condition() {
    const Nested nested(*this, false);
    return expression();
  }

  Expr unary() {
    Expr node = start(sees("&") ? Kind::Reference : Kind::Unary, token().text);
    if (!accept("-") && !accept("!") && !accept("*") && !accept("&")) return postfix();
    if (node.kind == Kind::Reference) accept("mut");
    const Nested nested(*this, structs_);
    // A reference is another name for a place, so `*` has nothing to do.
    if (node.text == "*") return unary();
    const Location first = node.location;
    return startingAt(first, with(std::move(node), unary()));
  }

  Expr postfix() {
    const Location first = token().location;
    Expr base = primary();
    while (true) {
      base = startingAt(first, std::move(base));
      if (sees("[")) {
        const Nested nested(*this, true);
        Expr node = with(start(Kind::Index), std::move(base));
        ++at_;
        base = with(std::move(node), expression());
        expect("]");
      } else if (!sees("..") && accept(".")) {
        base = with(start(Kind::Field), std::move(base));
        base.text = name();
        if (accept("::<")) genericArguments(base);
        if (sees("(") || !base.generics.empty()) {
          base.kind = Kind::MethodCall;
          expect("(");
          arguments(base);
        }
      } else {
        return base;
      }
    }
  }

  bool seesBlockLike() const {
    return sees("{") || sees("if") || sees("loop") || sees("while") || sees("for") ||
           token().kind == Token::Kind::Label;
  }

  Expr primary() {
    if (token().kind == Token::Kind::Number) return number();
    if (seesBlockLike()) return sees("{") ? block() : sees("if") ? branch() : loop();
    if (sees("break") || sees("continue") || sees("return")) return jump();
    if (sees("[")) return array();
    if (sees("true") || sees("false")) {
      Expr literal = start(Kind::Boolean);
      literal.integer = tokens_[at_++].text == "true" ? 1 : 0;
      return literal;
    }
    if (accept("(")) {
      const Nested nested(*this, true);
      Expr inner = expression();
      if (sees(",")) fail(diag::Unsupported, "Zeta has no tuples; use a struct or a vector");
      expect(")");
      return inner;
    }
    if (token().kind != Token::Kind::Word) expected("an expression");
    return named();
  }

  Expr named() {
    Expr path = start(Kind::Name);
    for (path.text = name();; path.text = name()) {
      if (accept("::<")) genericArguments(path);
      if (path.kind == Kind::Path || !accept("::")) break;
      path = with(start(Kind::Path), std::move(path));
    }
    if (sees("!") && token(1).text == "(") fail(diag::Unsupported, "Zeta has no macros");
    Expr node{.kind = sees("(") ? Kind::Call : Kind::StructLiteral, .location = path.location};
    if (!accept("(") && !(structs_ && accept("{"))) return path;
    add(node, std::move(path));
    if (node.kind == Kind::Call) {
      arguments(node);
    } else {
      list("}", [&] { add(node, fieldValue()); });
    }
    return node;
  }

  Expr fieldValue() {
    Expr field = start(Kind::Field, token().text);
    // A name alone is also the value.
    Expr value = start(Kind::Name, token().text);
    name();
    if (accept(":")) value = expression();
    return with(std::move(field), std::move(value));
  }

  Expr array() {
    const Nested nested(*this, true);
    Expr node = start(Kind::Array);
    ++at_;
    add(node, expression());
    if (accept(";")) {
      node.kind = Kind::Repeat;
      add(node, expression());
    }
    if (node.kind == Kind::Array && accept(",")) {
      arguments(node, "]");
    } else {
      expect("]");
    }
    return node;
  }

  Expr number() {
    Text text = token().text;
    const int base = text.starts_with("0x") ? 16 : text.starts_with("0o") ? 8 : text.starts_with("0b") ? 2 : 10;
    if (base != 10) text.remove_prefix(2);
    const size_t suffix = std::min(text.find_first_of(base == 16 ? "iu" : "iuf"), text.size());
    std::string digits(text.substr(0, suffix));
    std::erase(digits, '_');
    const bool real = base == 10 && text.find_first_of(".eEf") < (text.ends_with("size") ? suffix : text.size());
    Expr literal = start(real ? Kind::Real : Kind::Integer, text.substr(suffix));
    const char* end = digits.data() + digits.size();
    const auto read = real ? std::from_chars(digits.data(), end, literal.real)
                           : std::from_chars(digits.data(), end, literal.integer, base);
    if (read.ec == std::errc::result_out_of_range) fail(diag::NumberOutOfRange, "no type can hold this number");
    if (read.ec != std::errc() || read.ptr != end) fail(diag::InvalidToken, "malformed number");
    ++at_;
    return literal;
  }

  // Control flow

  Expr block() {
    const Nested nested(*this, true);
    Expr node = start(Kind::Block);
    for (expect("{"); !accept("}");) {
      if (accept(";")) continue;
      if (sees("let") || sees("const") || sees("static")) {
        add(node, binding());
        continue;
      }
      const bool blockLike = seesBlockLike();
      add(node, blockLike ? primary() : expression());
      if (accept("}")) return node;
      if (!blockLike) expect(";");
    }
    return with(std::move(node), Expr{});
  }

  Expr branch() {
    const Nested nested(*this, structs_);
    Expr node = start(Kind::If);
    ++at_;
    add(node, condition());
    add(node, block());
    Expr otherwise;
    if (accept("else")) otherwise = sees("if") ? branch() : block();
    return with(std::move(node), std::move(otherwise));
  }

  Text label() {
    if (token().kind != Token::Kind::Label) return {};
    return tokens_[at_++].text;
  }

  Expr loop() {
    const Text named = label();
    if (!named.empty()) expect(":");
    Expr node = start(sees("for") ? Kind::For : Kind::Loop, named);
    if (accept("for")) {
      accept("mut");
      Expr counter = start(Kind::Name);
      counter.text = name();
      expect("in");
      Expr range = condition();
      return with(std::move(node), block(), std::move(counter), std::move(range));
    }
    Expr test;
    if (accept("while")) {
      test = condition();
    } else {
      expect("loop");
    }
    return with(std::move(node), block(), std::move(test));
  }

  Expr jump() {
    Expr node = start(sees("break") ? Kind::Break : sees("return") ? Kind::Return : Kind::Continue);
    ++at_;
    if (node.kind != Kind::Return) node.text = label();
    const bool bare = node.kind == Kind::Continue || sees(";") || sees("}") || sees(",") || sees(")");
    return with(std::move(node), bare ? Expr{} : expression());
  }

  std::vector<Token> tokens_;
  Diagnostics& diagnostics_;
  size_t at_ = 0;
  uint32_t depth_ = 0;
  bool structs_ = true;
};

}  // namespace

Source parseSource(const SourceFile& file, Diagnostics& diagnostics) { return Parser(file, diagnostics).source(); }

Expr parseExpression(const SourceFile& file, Diagnostics& diagnostics) {
  return Parser(file, diagnostics).wholeExpression();
}

}  // namespace wavelane::zeta
