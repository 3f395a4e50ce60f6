#include "back/cpu/emit/byte_products.h"

#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

namespace wavelane::cpu {
namespace {

llvm::Intrinsic::ID multiplyBytes(unsigned width) {
  if (width == 16) return llvm::Intrinsic::x86_avx512_pmaddubs_w_512;
  return width == 8 ? llvm::Intrinsic::x86_avx2_pmadd_ub_sw : llvm::Intrinsic::x86_ssse3_pmadd_ub_sw_128;
}

}  // namespace

Val byteProduct(Lanes& l, Val value, uint32_t factor) {
  using namespace llvm::PatternMatch;
  if (!l.target.x86 || value->getType() != l.vectorType(l.getInt32Ty())) return nullptr;
  Val source = nullptr;
  const llvm::APInt* mask = nullptr;
  if (!match(value, m_And(m_Value(source), m_APInt(mask)))) return nullptr;
  // The factor is a signed byte, and each product lands in the half of the word that its byte came from.
  if (factor > INT8_MAX || (*mask != 0xFF && *mask != 0xFF0000)) return nullptr;
  unsigned shift = mask->countr_zero();
  if (Val word = nullptr; match(source, m_LShr(m_Value(word), m_SpecificInt(8)))) {
    source = word;
    shift += 8;
  }

  llvm::Type* bytes = llvm::FixedVectorType::get(l.getInt8Ty(), 4 * l.width);
  Val factors = l.splat(l.getInt32(factor << shift));
  Val halves =
      l.CreateIntrinsic(multiplyBytes(l.width), {}, {l.CreateBitCast(source, bytes), l.CreateBitCast(factors, bytes)});
  return l.CreateBitCast(halves, value->getType());
}

}  // namespace wavelane::cpu
