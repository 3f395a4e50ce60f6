#include "front/hlsl/check/constants.h"

#include "front/hlsl/lower/lowerer.h"

namespace wavelane::hlsl {

struct Constants::Scratch {
  explicit Scratch(Program& program) : lowerer(program, kernel, nullptr) {}

  ir::Kernel kernel;
  Lowerer lowerer;
};

Constants::Constants(Program& program) : program_(program) {}
Constants::~Constants() = default;

std::optional<std::vector<uint64_t>> Constants::evaluate(const Expr& expr) {
  if (expr.kind == Expr::Kind::Literal) return std::vector{expr.bits};
  if (scratch_ == nullptr) scratch_ = std::make_unique<Scratch>(program_);
  std::vector<uint64_t> scalars;
  try {
    for (const Value* value : scratch_->lowerer.value(expr)) {
      if (!value->isConstant()) return std::nullopt;
      scalars.push_back(value->bits);
    }
  } catch (const Failure&) {
    scratch_.reset();
    return std::nullopt;
  }
  return scalars;
}

}  // namespace wavelane::hlsl
