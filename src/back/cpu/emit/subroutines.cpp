#include "back/cpu/emit/subroutines.h"

#include <llvm/IR/Module.h>

namespace wavelane::cpu {
namespace {

constexpr unsigned kWordsInPiece = 8;

/// Whether it takes many members of scattered elements. Pieces of such loads can share a function, whatever the whole.
bool isWideGather(Lanes& l, const Site& site) {
  const Axis& members = site.axes.back();
  return site.count > kWordsInPiece && members.inBytes && members.limit == nullptr && !l.patternOf(site.axes[0].index);
}

}  // namespace

struct Subroutines::Access {
  Site site;
  Val mask;
  llvm::SmallVector<Term, 4> values;

  /// Visits each value, and says whether it is an argument. The others are constants that shape the code, or null.
  void forEachValue(llvm::function_ref<void(Val&, bool)> visit) {
    const auto unlessConstant = [&](Val& value) {
      visit(value, value != nullptr && !llvm::isa<llvm::Constant>(value));
    };
    visit(site.base, true);
    visit(mask, true);
    for (Axis& axis : site.axes) {
      visit(axis.index.scalar, axis.index.scalar != nullptr);
      for (Val* value : {&axis.index.vector, &axis.limit, &axis.stride}) unlessConstant(*value);
    }
    for (Term& value : values) visit(value.vector, true);
  }
};

Route Subroutines::load(Lanes& l, const Site& site, Val mask, Vals& results) {
  if (!isWideGather(l, site)) return call(l, {site, mask, {}}, results);
  Route worst = Route::Scalar;
  for (unsigned first = 0; first < site.count; first += kWordsInPiece) {
    Site piece = site;
    piece.count = std::min(kWordsInPiece, site.count - first);
    piece.axes.back().index.offset += first * site.bytes;
    worst = std::max(worst, call(l, {piece, mask, {}}, results));
  }
  return worst;
}

Route Subroutines::store(Lanes& l, const Site& site, Val mask, llvm::ArrayRef<Term> values) {
  Access access = {site, mask, {}};
  for (const Term& value : values) {
    access.values.push_back({.vector = l.CreateBitCast(l.vectorOf(value), l.vectorType(l.getIntNTy(site.bytes * 8)))});
  }
  Vals none;
  return call(l, std::move(access), none);
}

Route Subroutines::call(Lanes& l, Access access, Vals& results) {
  Site& site = access.site;
  for (Axis& axis : site.axes) {
    const bool isShaped = axis.index.isUniform() || l.patternOf(axis.index);
    axis.index = isShaped ? Term{l.scalarOf(axis.index), axis.index.vector} : Term{.vector = l.vectorOf(axis.index)};
  }
  std::vector<uintptr_t> shape = {site.bytes,      site.count,    site.gaps,           site.owned,
                                  site.prefetched, site.coherent, access.values.size()};
  for (const Axis& axis : site.axes) shape.insert(shape.end(), {axis.runsOn, axis.inBytes});
  Vals arguments;
  access.forEachValue([&](Val& value, bool isArgument) {
    shape.push_back(isArgument ? 1 : reinterpret_cast<uintptr_t>(value));
    if (isArgument) arguments.push_back(value);
  });
  Subroutine& subroutine = subroutines_[shape];
  if (subroutine.function == nullptr) subroutine = define(l, access, arguments);
  llvm::CallInst* returned = l.CreateCall(subroutine.function, arguments);
  returned->setCallingConv(llvm::CallingConv::Fast);
  for (unsigned i = 0; access.values.empty() && i < site.count; ++i)
    results.push_back(l.CreateExtractValue(returned, i));
  return subroutine.route;
}

Subroutines::Subroutine Subroutines::define(Lanes& l, const Access& access, llvm::ArrayRef<Val> arguments) {
  const bool loads = access.values.empty();
  llvm::SmallVector<llvm::Type*, 12> types;
  for (Val argument : arguments) types.push_back(argument->getType());
  llvm::Type* result =
      loads ? llvm::ArrayType::get(l.vectorType(l.getIntNTy(access.site.bytes * 8)), access.site.count) : l.getVoidTy();
  llvm::Function* caller = l.GetInsertBlock()->getParent();
  llvm::Function* function =
      llvm::Function::Create(llvm::FunctionType::get(result, types, false), llvm::GlobalValue::InternalLinkage,
                             caller->getName() + (loads ? ".load" : ".store"), caller->getParent());
  function->addFnAttrs(llvm::AttrBuilder(l.getContext(), caller->getAttributes().getFnAttrs()));
  function->setCallingConv(llvm::CallingConv::Fast);

  Access inside = access;
  unsigned next = 0;
  inside.forEachValue([&](Val& value, bool isArgument) {
    if (isArgument) value = function->getArg(next++);
  });
  Lanes lanes(*function, l.target, l.layout);
  Vals results;
  const Route route = loads ? emitLoad(lanes, inside.site, inside.mask, zeros_, results)
                            : emitStore(lanes, inside.site, inside.mask, inside.values);
  if (loads) {
    lanes.CreateAggregateRet(results.data(), results.size());
  } else {
    lanes.CreateRetVoid();
  }
  return {function, route};
}

}  // namespace wavelane::cpu
