#include "front/hlsl/parser.h"

#include <algorithm>
#include <utility>

#include "front/hlsl/lexer.h"

namespace wavelane::hlsl {
namespace {

constexpr std::string_view kReserved[] = {"break",       "case",    "cbuffer", "class", "const",   "continue",
                                          "default",     "discard", "do",      "else",  "false",   "for",
                                          "groupshared", "if",      "in",      "inout", "out",     "return",
                                          "static",      "struct",  "switch",  "true",  "typedef", "while"};

int bracketStep(const Token& token) {
  if (token.kind != Token::Kind::Punctuator) return 0;
  const char first = token.text()[0];
  return first == '(' || first == '[' || first == '{' ? 1 : first == ')' || first == ']' || first == '}' ? -1 : 0;
}

}  // namespace

Parser::Excursion::Excursion(Parser& parser, State state, bool advances)
    : parser_(parser), outer_(std::exchange(parser.state_, state)), advances_(advances) {}

Parser::Excursion::~Excursion() {
  if (advances_) outer_.at = parser_.state_.at;
  parser_.state_ = outer_;
}

Parser::Parser(Program& program, Names& names, Diagnostics& diagnostics, const CompileOptions& options)
    : program_(program),
      types_(program.types),
      names_(names),
      diagnostics_(diagnostics),
      options_(options),
      check_(program, names, diagnostics, *this),
      builtins_(newScope(nullptr)),
      globals_(newScope(builtins_)) {}

void Parser::parse(const Tokens& tokens) {
  state_ = {tokens.data(), globals_};
  declarationsUntil("");
  check_.finish();
}

bool Parser::isReserved(const Token& token) { return std::ranges::binary_search(kReserved, token.text()); }

const Token* Parser::tokensOf(std::string text, Location location) {
  Lexer lexer(names_.keep(std::move(text)), {}, names_, diagnostics_);
  Tokens& tokens = madeTokens_.emplace_back(lexer.rest());
  tokens.push_back(lexer.next());
  for (Token& token : tokens) token.location = location;
  return tokens.data();
}

const Token& Parser::peek(size_t ahead) const {
  const Token* token = state_.at;
  for (; ahead > 0 && !token->isEnd(); --ahead) ++token;
  return *token;
}

const Token& Parser::take() {
  if (++taken_ > kMaxParsedTokens)
    exceed(peek().location, "with its templates, the source has more than {} tokens", kMaxParsedTokens);
  return state_.at->isEnd() ? *state_.at : *state_.at++;
}

bool Parser::accept(std::string_view text) {
  if (!state_.at->is(text)) return false;
  take();
  return true;
}

void Parser::unexpected(std::string_view wanted) const {
  const Token& token = peek();
  if (token.isEnd()) fail(token.location, "expected {}, but the file ends", wanted);
  if (token.kind != Token::Kind::Stray) fail(token.location, "expected {}, not '{}'", wanted, token.text());
  if (token.is("\"") || token.is("'")) fail(token.location, "this quote is never closed");
  const auto byte = static_cast<uint8_t>(token.text()[0]);
  const bool printable = (byte > ' ' && byte < 0x7F) || (byte > 0xC1 && token.text().size() > 1);
  fail(token.location, "stray {} in the code",
       printable ? fmt::format("'{}'", token.text()) : fmt::format("byte {:#04x}", byte));
}

const Token& Parser::expect(std::string_view text) {
  if (peek().is(text)) return take();
  // What is missing at the end of a line is shown there, not on the next.
  if (peek().startsLine && text == ";" && peek().kind != Token::Kind::Stray) {
    const Token& last = state_.at[-1];
    fail(last.location, "expected ';' after '{}'", last.text());
  }
  unexpected(fmt::format("'{}'", text));
}

const Token& Parser::expectName(std::string_view what) {
  if (!peek().isWord() || isReserved(peek())) unexpected(what);
  return take();
}

void Parser::skipBrackets() {
  const Token& open = take();
  for (int depth = 1; depth > 0; depth += bracketStep(take())) {
    if (peek().isEnd()) fail(open.location, "this '{}' is never closed", open.text());
  }
}

/// Up to one of the characters, outside brackets.
void Parser::skipUntil(std::string_view stops) {
  while (peek().text().size() != 1 || stops.find(peek().text()[0]) == std::string_view::npos) {
    if (peek().isEnd() || bracketStep(peek()) < 0) unexpected(fmt::format("'{}'", stops[0]));
    bracketStep(peek()) > 0 ? skipBrackets() : void(take());
  }
}

Depth Parser::nest() {
  if (depth_ >= kMaxNesting) exceedNesting(peek().location);
  return Depth(depth_);
}

Scope* Parser::newScope(Scope* parent, std::string prefix) {
  return &scopes_.emplace_back(Scope{.parent = parent, .prefix = std::move(prefix)});
}

Parser::Excursion Parser::enter(Scope* scope) {
  State state = state_;
  state.scope = scope;
  state.inAngles = false;
  return {*this, state, true};
}

/// Goes to a template's tokens, or an attribute's.
Parser::Excursion Parser::visit(const Token* at, Scope* scope) {
  return {*this, {.at = at, .scope = scope, .inTemplate = true, .instantiatedAt = state_.instantiatedAt}};
}

Symbol* Parser::lookUp(const Path& path, Scope::Filter filter) {
  const bool outwards = path.qualifier == nullptr || path.qualifier == globals_ || path.qualifier == builtins_;
  if (!outwards) return path.qualifier->member(path.name.name, filter);
  if (Symbol* symbol = (path.qualifier != nullptr ? path.qualifier : state_.scope)->find(path.name.name, filter))
    return symbol;
  if (!triedBuiltins_.insert(path.name.name).second) return nullptr;
  provideBuiltin(path.name);
  return builtins_->member(path.name.name, filter);
}

Symbol& Parser::declare(const Token& name, Scope::Filter clashes) {
  Symbol& symbol = state_.scope->symbols[name.name];
  if (symbol.leaked) symbol = {};
  if (!(symbol.*clashes)()) return symbol;
  Failure failure{name.location, fmt::format("'{}' is already declared", name.text())};
  if (symbol.variable != nullptr) failure.notes.emplace_back(symbol.variable->location, "it was declared here");
  throw failure;
}

void Parser::recovering(const std::function<void()>& parse) {
  const Token* start = state_.at;
  try {
    parse();
  } catch (const Failure& failure) {
    if (failure.kind == Failure::Kind::Unsupported && state_.function != nullptr) throw;
    if (failure.kind != Failure::Kind::Consequence || !diagnostics_.hasErrors()) {
      failure.report(diagnostics_);
      if (state_.instantiatedAt) diagnostics_.note(state_.instantiatedAt, "in the template that is used here");
    }
    const Token* reached = state_.at;
    state_.at = start;
    do {
      skipStatement();
    } while (!peek().isEnd() && (peek().is("else") || (state_.at < reached && !peek().is("}"))));
    if (state_.at == start) take();
    if (peek().isEnd()) diagnostics_.throwIfErrors();
  }
}

void Parser::skipStatement() {
  int braces = 0;
  bool inForHead = false;
  while (!peek().isEnd() && (braces > 0 || !peek().is("}"))) {
    const Token& token = take();
    if (braces == 0) token.name->doubtful = true;
    inForHead = token.is("for") || (inForHead && !token.is("{") && !(token.is(")") && peek().startsLine));
    braces += token.is("{") ? 1 : token.is("}") ? -1 : 0;
    if (braces == 0 && ((token.is(";") && !inForHead) || (token.is("}") && !peek().is(";") && !peek().is(",")))) return;
  }
}

}  // namespace wavelane::hlsl
