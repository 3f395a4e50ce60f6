#include "front/hlsl/parse/parser.h"

namespace wavelane::hlsl {

Excursion::Excursion(Parser& parser, const Token* at, Scope* scope, Context context)
    : parser_(parser),
      outerAt_(at != nullptr ? parser.in_.at : nullptr),
      outerScope_(parser.scopes_.current),
      outerContext_(parser.context_) {
  if (at != nullptr) parser.in_.at = at;
  parser.scopes_.current = scope;
  parser.context_ = context;
}

Excursion::~Excursion() {
  if (outerAt_ != nullptr) parser_.in_.at = outerAt_;
  parser_.scopes_.current = outerScope_;
  parser_.context_ = outerContext_;
}

Parser::Parser(Program& program, Names& names, Diagnostics& diagnostics, const CompileOptions& options)
    : program_(program),
      types_(program.types),
      names_(names),
      diagnostics_(diagnostics),
      options_(options),
      in_(names, diagnostics),
      scopes_([this](const Token& name) { provideBuiltin(name); }),
      patterns_(*this, in_, scopes_, types_),
      instances_(*this, in_, scopes_, check_, patterns_, types_, names),
      check_(program, names, diagnostics, instances_),
      templates_(*this, in_, scopes_, patterns_, instances_, types_),
      effects_(*this, in_, scopes_, check_, program, names, diagnostics),
      suffixes_(*this, in_, check_, program, diagnostics),
      vulkan_(*this, in_, scopes_, check_, program, names, diagnostics, options) {}

void Parser::parse(const Tokens& tokens) {
  in_.at = tokens.data();
  declarationsUntil("");
  check_.finish();
}

Excursion Parser::enter(Scope* scope) {
  Context context = context_;
  context.inAngles = false;
  return {*this, nullptr, scope, context};
}

Excursion Parser::visit(const Token* at, Scope* scope, Location use) {
  return {*this, at, scope, {.inTemplate = true, .instantiatedAt = use ? use : context_.instantiatedAt}};
}

/// Reports a failure, and goes on after the statement or declaration that had it.
void Parser::recovering(const std::function<void()>& parse) {
  const Token* start = in_.at;
  try {
    parse();
  } catch (const Failure& failure) {
    if (failure.reported == Failure::Reported::IfReached && context_.function != nullptr) throw;
    if (failure.reported != Failure::Reported::IfFirst || !diagnostics_.hasErrors()) {
      failure.report(diagnostics_);
      if (context_.instantiatedAt) diagnostics_.note(context_.instantiatedAt, "in the template that is used here");
    }
    const Token* reached = in_.at;
    in_.at = start;
    do {
      in_.skipStatement();
    } while (!in_.peek().isEnd() && (in_.peek().is("else") || (in_.at < reached && !in_.peek().is("}"))));
    if (in_.at == start) in_.take();
    if (in_.peek().isEnd()) diagnostics_.throwIfErrors();
  }
}

}  // namespace wavelane::hlsl
