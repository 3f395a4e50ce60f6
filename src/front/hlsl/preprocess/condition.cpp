#include "front/hlsl/preprocess/condition.h"

#include <fmt/core.h>

#include "front/hlsl/bounds.h"
#include "front/hlsl/preprocess/lexer.h"
#include "front/hlsl/tree/arithmetic.h"
#include "support/diagnostic_kinds.h"

namespace wavelane::hlsl {
namespace {

struct Integer {
  uint64_t bits = 0;
  bool isUnsigned = false;
};

struct Malformed {
  DiagnosticKind kind;
  Location location;
  std::string message;
};

/// `live` is false in an operand whose value cannot matter.
class Condition {
 public:
  Condition(Location directive, const Tokens& tokens) : directive_(directive), tokens_(tokens) {}

  bool evaluate() {
    const Integer value = conditional(true);
    if (next_ < tokens_.size()) fail(fmt::format("unexpected '{}' in the condition", tokens_[next_].text()));
    return value.bits != 0;
  }

 private:
  [[noreturn]] void fail(std::string message, DiagnosticKind kind = diag::InvalidDirective) const {
    throw Malformed{kind, next_ < tokens_.size() ? tokens_[next_].location : directive_, std::move(message)};
  }

  bool accept(std::string_view text) {
    const bool found = next_ < tokens_.size() && tokens_[next_].is(text);
    if (found) ++next_;
    return found;
  }

  void expect(std::string_view text) {
    if (!accept(text)) fail(fmt::format("expected '{}' in the condition", text));
  }

  Integer conditional(bool live) {
    const Depth depth(depth_);
    const Integer condition = binary(1, live);
    if (!accept("?")) return condition;
    const Integer first = conditional(live && condition.bits != 0);
    expect(":");
    const Integer second = conditional(live && condition.bits == 0);
    return {condition.bits != 0 ? first.bits : second.bits, first.isUnsigned || second.isUnsigned};
  }

  Integer binary(int precedence, bool live) {
    Integer left = unary(live);
    while (next_ < tokens_.size()) {
      const front::OperatorInfo* info = front::findOperator(tokens_[next_].text());
      if (info == nullptr || info->precedence < precedence) break;
      const Location location = tokens_[next_++].location;
      const Operator op = info->op;
      const bool decided = isLogical(op) && (left.bits != 0) == (op == Operator::Or);
      const Integer right = binary(info->precedence + 1, live && !decided);
      if (live && right.bits == 0 && (op == Operator::Divide || op == Operator::Remainder)) {
        throw Malformed{diag::DivisionByZero, location, "division by zero in the condition"};
      }
      const bool isUnsigned = left.isUnsigned || (right.isUnsigned && !isShift(op));
      left = isLogical(op)
                 ? Integer{(decided ? left : right).bits != 0}
                 : Integer{fold(op, isUnsigned ? ScalarType::UInt64 : ScalarType::Int64, left.bits, right.bits),
                           isUnsigned && !isComparison(op)};
    }
    return left;
  }

  Integer unary(bool live) {
    const Depth depth(depth_);
    if (depth_ > kMaxNesting) fail(fmt::format("the condition nests more than {} deep", kMaxNesting), diag::Limit);
    if (accept("+")) return unary(live);
    if (accept("!")) return {unary(live).bits == 0};
    if (const bool negate = accept("-"); negate || accept("~")) {
      const Integer value = unary(live);
      return {~value.bits + (negate ? 1 : 0), value.isUnsigned};
    }
    if (!accept("(")) return primary();
    const Integer value = conditional(live);
    expect(")");
    return value;
  }

  Integer primary() {
    if (next_ == tokens_.size()) fail("the condition lacks a value");
    const Token& token = tokens_[next_];
    Integer value{token.is("true")};
    if (token.kind == Token::Kind::Character) {
      value.bits = static_cast<uint8_t>(unquote(token.text())[0]);
    } else if (!token.isWord()) {
      const std::optional<Number> number = token.kind == Token::Kind::Number ? readNumber(token.text()) : std::nullopt;
      if (!number || number->isFloat) fail(fmt::format("expected an integer, not '{}'", token.text()));
      value = {number->integer, number->suffix.find('u') != std::string::npos || number->integer > INT64_MAX};
    }
    ++next_;
    // `__has_feature(x)` and its kin ask for extensions that we lack.
    if (token.text().starts_with("__has_") && accept("(")) {
      while (next_ < tokens_.size() && !accept(")")) ++next_;
    }
    return value;
  }

  Location directive_;
  const Tokens& tokens_;
  size_t next_ = 0;
  size_t depth_ = 0;
};

}  // namespace

bool evaluateCondition(Location directive, const Tokens& tokens, Diagnostics& diagnostics) {
  try {
    return Condition(directive, tokens).evaluate();
  } catch (const Malformed& malformed) {
    diagnostics.error(malformed.kind, malformed.location, malformed.message);
    return false;
  }
}

}  // namespace wavelane::hlsl
