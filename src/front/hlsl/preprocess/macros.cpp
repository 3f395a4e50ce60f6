#include "front/hlsl/preprocess/macros.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "front/hlsl/bounds.h"
#include "front/hlsl/preprocess/lexer.h"
#include "support/diagnostic_kinds.h"

namespace wavelane::hlsl {
namespace {

size_t parameterIndex(const Macro& macro, const Token& token) {
  return std::ranges::find(macro.parameters, token.name) - macro.parameters.begin();
}

bool isParameter(const Macro& macro, const Token& token) {
  return parameterIndex(macro, token) < macro.parameters.size();
}

/// Takes `(a, b, ...)` off the front of the line.
bool readParameters(Macro& macro, std::span<const Token>& line, Names& names) {
  macro.kind = Macro::Kind::Function;
  const auto take = [&](std::string_view text) {
    const bool found = !line.empty() && line.front().is(text);
    if (found) line = line.subspan(1);
    return found;
  };
  take("(");
  if (take(")")) return true;
  do {
    const bool named = !line.empty() && line.front().isWord();
    macro.parameters.push_back(named ? line.front().name : names.intern("__VA_ARGS__"));
    if (named) line = line.subspan(1);
    macro.variadic = take("...");
    if (!named && !macro.variadic) return false;
  } while (!macro.variadic && take(","));
  return take(")");
}

std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

}  // namespace

MacroExpander::MacroExpander(Pasting& pasting, SourceMap& sources, Names& names, Diagnostics& diagnostics,
                             std::function<Token()> source)
    : pasting_(pasting), sources_(sources), names_(names), diagnostics_(diagnostics), source_(std::move(source)) {
  using enum Macro::Kind;
  for (const auto& [name, kind] : {std::pair{"__FILE__", File}, {"__LINE__", Line}, {"__COUNTER__", Counter}}) {
    names_.intern(name)->macro = &macros_.emplace_back(Macro{.kind = kind, .predefined = true});
  }
}

void MacroExpander::define(Location directive, std::span<const Token> line, bool predefined) {
  if (line.empty() || !line.front().isWord()) {
    return diagnostics_.error(diag::InvalidDirective, line.empty() ? directive : line.front().location,
                              "expected a macro's name");
  }
  const Token name = line.front();
  line = line.subspan(1);
  Macro macro{.predefined = predefined, .location = name.location};
  if (!line.empty() && line.front().is("(") && !line.front().followsSpace && !readParameters(macro, line, names_)) {
    return diagnostics_.error(diag::InvalidDirective, name.location,
                              fmt::format("the parameters of macro '{}' are malformed", name.text()));
  }
  if (macro.parameters.size() > kMaxParameters) {
    return diagnostics_.error(diag::Limit, name.location,
                              fmt::format("a macro has more than {} parameters", kMaxParameters));
  }
  macro.body.assign(line.begin(), line.end());
  const Macro* old = name.name->macro;
  if (old != nullptr && !old->predefined &&
      !std::ranges::equal(old->body, macro.body, {}, &Token::name, &Token::name)) {
    diagnostics_.warning(diag::MacroRedefined, name.location, fmt::format("macro '{}' is redefined", name.text()));
    diagnostics_.note(old->location, "it was defined here");
  }
  name.name->macro = &macros_.emplace_back(std::move(macro));
}

Token MacroExpander::read() {
  for (; !contexts_.empty(); contexts_.pop_back()) {
    Context& context = contexts_.back();
    if (context.next < context.tokens.size()) {
      Token token = context.tokens[context.next++];
      if (token.name->macro != nullptr && token.name->macro->expanding) token.inert = true;
      return token;
    }
    if (context.closed) return {.name = names_.intern("")};
    if (context.macro != nullptr) context.macro->expanding = false;
  }
  return source_();
}

Token MacroExpander::next() {
  for (;;) {
    Token token = read();
    if (inCondition_ && token.is("defined")) return testDefined(token);
    if (token.name->macro == nullptr || token.inert || !enter(token)) return token;
  }
}

Tokens MacroExpander::expand(Tokens tokens) {
  if (tokens.empty()) return tokens;
  const Depth depth(depth_);
  if (depth_ > kMaxNesting) {
    diagnostics_.fatal(diag::Limit, tokens[0].location, fmt::format("macro calls nest more than {} deep", kMaxNesting));
  }
  contexts_.push_back({.tokens = std::move(tokens), .closed = true});
  Tokens expanded;
  for (Token token = next(); !token.isEnd(); token = next()) expanded.push_back(token);
  contexts_.pop_back();
  return expanded;
}

Tokens MacroExpander::expandCondition(Tokens tokens) {
  inCondition_ = true;
  tokens = expand(std::move(tokens));
  inCondition_ = false;
  return tokens;
}

Token MacroExpander::testDefined(const Token& keyword) {
  Token name = read();
  const bool bracketed = name.is("(");
  if (bracketed) name = read();
  if (!name.isWord() || (bracketed && !read().is(")"))) {
    diagnostics_.error(diag::InvalidDirective, keyword.location, "'defined' takes one macro's name");
  }
  return {.kind = Token::Kind::Number,
          .location = keyword.location,
          .name = names_.intern(name.name->macro != nullptr ? "1" : "0")};
}

Token MacroExpander::made(Token::Kind kind, std::string text, Token like) {
  grow(text.size(), like.location);
  like.kind = kind;
  like.name = names_.intern(names_.keep(std::move(text)));
  return like;
}

void MacroExpander::grow(size_t tokens, Location location) {
  produced_ += tokens;
  if (produced_ > kMaxMacroTokens) {
    diagnostics_.fatal(diag::Limit, location, fmt::format("macros expand to more than {} tokens", kMaxMacroTokens));
  }
}

/// Pushes the macro's expansion, or returns false when `name` is itself the result.
bool MacroExpander::enter(Token& name) {
  Macro& macro = *name.name->macro;
  if (macro.kind > Macro::Kind::Function) {
    const Position at = sources_.position(name.location);
    const uint32_t number = macro.kind == Macro::Kind::Counter ? counter_ : at.line;
    if (macro.kind == Macro::Kind::Counter) ++counter_;
    name = macro.kind == Macro::Kind::File ? made(Token::Kind::String, quote(at.name), name)
                                           : made(Token::Kind::Number, std::to_string(number), name);
    return false;
  }
  Invocation call{name, macro};
  if (macro.kind == Macro::Kind::Function) {
    const Token open = read();
    if (!open.is("(")) {
      if (!open.isEnd()) contexts_.push_back({.tokens = {open}});
      return false;
    }
    if (!readArguments(call)) return true;
  }
  Tokens tokens = substitute(call);
  if (!tokens.empty()) tokens.front().followsSpace = name.followsSpace;
  macro.expanding = true;
  contexts_.push_back({.tokens = std::move(tokens), .macro = &macro});
  return true;
}

bool MacroExpander::readArguments(Invocation& call) {
  const size_t wanted = call.macro.parameters.size();
  std::vector<Tokens>& arguments = call.arguments;
  arguments.emplace_back();
  for (size_t open = 1;;) {
    const Token token = read();
    grow(1, call.name.location);
    if (token.isEnd()) {
      diagnostics_.fatal(diag::MacroCall, call.name.location,
                         fmt::format("the call of macro '{}' lacks its ')'", call.name.text()));
    }
    if (token.is("(")) ++open;
    if (token.is(")") && --open == 0) break;
    if (open == 1 && token.is(",") && !(call.macro.variadic && arguments.size() == wanted)) {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(token);
    }
  }
  if (wanted == 0 && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
  if (call.macro.variadic && arguments.size() + 1 == wanted) arguments.emplace_back();
  call.expanded.resize(wanted);
  if (arguments.size() == wanted) return true;
  diagnostics_.error(diag::MacroCall, call.name.location,
                     fmt::format("macro '{}' takes {} argument{}, not {}", call.name.text(), wanted,
                                 wanted == 1 ? "" : "s", arguments.size()));
  diagnostics_.note(call.macro.location, "it is defined here");
  return false;
}

/// What the body's token at `index` stands for. It also takes the parameter after a `#`.
Tokens MacroExpander::operand(Invocation& call, size_t& index, bool pasted) {
  const Macro& macro = call.macro;
  Token token = macro.body[index];
  const Token* following = index + 1 < macro.body.size() ? &macro.body[index + 1] : nullptr;
  pasted |= following != nullptr && following->is("##");
  if (const size_t parameter = parameterIndex(macro, token); parameter < macro.parameters.size()) {
    pasting_.mattered |=
        pasted && std::ranges::any_of(call.arguments[parameter], [](const Token& t) { return t.name->macro; });
    const bool verbatim = pasted && !pasting_.expands;
    if (!verbatim && call.expanded[parameter].empty()) call.expanded[parameter] = expand(call.arguments[parameter]);
    Tokens tokens = (verbatim ? call.arguments : call.expanded)[parameter];
    if (!tokens.empty()) tokens.front().followsSpace = token.followsSpace;
    return tokens;
  }
  token.location = sources_.addExpansion({token.location, call.name.location, call.name.text()});
  if (token.is("#") && following != nullptr && isParameter(macro, *following)) {
    ++index;
    return {made(Token::Kind::String, quote(join(call.arguments[parameterIndex(macro, *following)])), token)};
  }
  const Macro* named = token.name->macro;
  if (pasted && named != nullptr && named != &macro && named->kind == Macro::Kind::Object) {
    pasting_.mattered = true;
    if (pasting_.expandsBody) return expand({token});
  }
  return {token};
}

Tokens MacroExpander::substitute(Invocation& call) {
  const Tokens& body = call.macro.body;
  Tokens result;
  for (size_t i = 0; i < body.size(); ++i) {
    Tokens tokens = operand(call, i, false);
    while (i + 2 < body.size() && body[i + 1].is("##")) {
      i += 2;
      const bool optionalComma =
          body[i - 2].is(",") && call.macro.variadic && body[i].name == call.macro.parameters.back();
      const Tokens right = operand(call, i, true);
      grow(right.size(), call.name.location);
      if (optionalComma && right.empty()) tokens.clear();
      paste(tokens, right);
    }
    grow(tokens.size() + 1, call.name.location);
    result.insert(result.end(), tokens.begin(), tokens.end());
  }
  return result;
}

/// Two tokens that do not make one stay two, as in FXC.
void MacroExpander::paste(Tokens& left, const Tokens& right) {
  auto rest = right.begin();
  if (!left.empty() && !right.empty() && !left.back().is("/")) {
    const std::string& text = names_.keep(std::string(left.back().text()) + std::string(rest->text()));
    grow(text.size(), rest->location);
    const Token joined = Lexer(text, {}, names_, diagnostics_).next();
    if (joined.text().size() == text.size()) {
      left.back().kind = joined.kind;
      left.back().name = joined.name;
      left.back().inert = false;
      ++rest;
    }
  }
  left.insert(left.end(), rest, right.end());
}

}  // namespace wavelane::hlsl
