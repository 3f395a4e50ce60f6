#include "back/cpu/emit/byte_products.h"

#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

namespace wavelane::cpu {
namespace {

llvm::Intrinsic::ID multiplyBytes(unsigned width) {
  if (width == 16) return llvm::Intrinsic::x86_avx512_pmaddubs_w_512;
  return width == 8 ? llvm::Intrinsic::x86_avx2_pmadd_ub_sw : llvm::Intrinsic::x86_ssse3_pmadd_ub_sw_128;
}

llvm::Intrinsic::ID multiplyHalves(unsigned width) {
  if (width == 16) return llvm::Intrinsic::x86_avx512_pmaddw_d_512;
  return width == 8 ? llvm::Intrinsic::x86_avx2_pmadd_wd : llvm::Intrinsic::x86_sse2_pmadd_wd;
}

llvm::Intrinsic::ID dotUnsignedBySigned(unsigned width) {
  if (width == 16) return llvm::Intrinsic::x86_avx512_vpdpbusd_512;
  return width == 8 ? llvm::Intrinsic::x86_avx512_vpdpbusd_256 : llvm::Intrinsic::x86_avx512_vpdpbusd_128;
}

/// The byte at `shift` in each integer, extended to the whole of it.
Val byteAt(Lanes& l, Val integers, unsigned shift, bool isSigned) {
  const unsigned above = integers->getType()->getScalarSizeInBits() - 8;
  Val top = l.CreateShl(integers, above - shift);
  return isSigned ? l.CreateAShr(top, above) : l.CreateLShr(top, above);
}

}  // namespace

DotSum::DotSum(Lanes& l) : moved_(l.splat(l.getInt32(0))), excess_(moved_) {}

// The instruction takes one operand as unsigned and the other as signed. To flip the top bit of a byte turns one into
// the other and moves it by 128, which a second product takes off again.
DotSum DotSum::add(Lanes& l, ir::Op op, Val a, Val b) const {
  const auto addDot = [&](Val sum, Val unsignedBytes, Val signedBytes) {
    return l.CreateIntrinsic(dotUnsignedBySigned(l.width), {}, {sum, unsignedBytes, signedBytes});
  };
  Val tops = l.splat(l.getInt32(0x80808080));
  DotSum sum = *this;
  if (op == ir::Op::SUDot4) {
    sum.moved_ = addDot(moved_, b, a);
  } else if (op == ir::Op::SDot4) {
    sum.moved_ = addDot(moved_, l.CreateXor(a, tops), b);
    sum.excess_ = addDot(excess_, tops, b);
  } else {
    sum.moved_ = addDot(moved_, a, l.CreateXor(b, tops));
    sum.excess_ = addDot(excess_, a, tops);
  }
  return sum;
}

DotSum DotSum::startingAt(Lanes& l, Val first) {
  DotSum sum(l);
  sum.moved_ = first;
  return sum;
}

Val DotSum::total(Lanes& l) const { return llvm::isa<llvm::Constant>(excess_) ? moved_ : l.CreateSub(moved_, excess_); }

Val dotOfBytes(Lanes& l, ir::Op op, Val a, Val b) {
  const bool isVector = a->getType()->isVectorTy();
  if (isVector && l.target.byteDots) return DotSum(l).add(l, op, a, b).total(l);
  // pmaddwd takes two bytes of each word at a time, once they are widened to 16 bits.
  const bool inPairs = isVector && l.target.x86;
  llvm::Type* factors = inPairs ? llvm::FixedVectorType::get(l.getInt16Ty(), 2 * l.width) : a->getType();
  Val sum = nullptr;
  for (unsigned shift = 0; shift < factors->getScalarSizeInBits(); shift += 8) {
    Val x = byteAt(l, l.CreateBitCast(a, factors), shift, op != ir::Op::UDot4);
    Val y = byteAt(l, l.CreateBitCast(b, factors), shift, op == ir::Op::SDot4);
    Val product = inPairs ? l.CreateIntrinsic(multiplyHalves(l.width), {}, {x, y}) : l.CreateMul(x, y);
    sum = sum == nullptr ? product : l.CreateAdd(sum, product);
  }
  return sum;
}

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
