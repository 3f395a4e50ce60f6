// What the optimiser makes of small kernels. Values may have any names: the texts are compared once reprinted.
#include <gmock/gmock.h>

#include "ir/text.h"
#include "ir/validate.h"
#include "passes/passes.h"

namespace wavelane::ir {
namespace {

constexpr const char* kHeader = R"(kernel "main" 64 1 1
  resource @in structured u32 4 16
  resource @out structured u32 1 4 writable
  resource @flag structured u32 1 4 writable coherent
  message "%u"
)";

struct Case {
  const char* name;
  const char* before;
  const char* after;  ///< Null if nothing may change.
};

const Case kCases[] = {
    {"OnlyWhatChangesIsCarried", R"(
       variable $v private u32 3
       %n:i32 = groupid
       store $v 0, 0, %n
       loop ^l {
         %i:i32, %limit:i32, %unset:i32 = load $v 0
         %go:bool = ult %i, %limit
         if %go { } else { break ^l }
         print !0 %i, %unset
         %next:i32 = iadd %i, 1
         store $v 0, %next
       })",
     R"(
       %n:i32 = groupid
       loop ^l %i = 0 {
         %go:bool = ult %i, %n
         if %go { } else { break ^l }
         print !0 %i, 0
         %next:i32 = iadd %i, 1
         continue %next
       })"},
    {"ConstantsComeOutermost", R"(
       %x:i32 = groupid
       %y:i32 = groupid #1
       %a:i32 = isub %x, 1
       %b:i32 = shl %a, 2
       %c:i32 = iadd %y, %b
       %d:i32 = iadd 7, %c
       print !0 %d)",
     R"(
       %x:i32 = groupid
       %y:i32 = groupid #1
       %b:i32 = imul %x, 4
       %c:i32 = iadd %y, %b
       %d:i32 = iadd %c, 3
       print !0 %d)"},
    {"WideSumsNarrow", R"(
       %x:i32 = groupid
       %y:i32 = groupid #1
       %a:i64 = zext %x
       %b:i64 = sext %y
       %sum:i64 = iadd %a, %b
       %low:i32 = itrunc %sum
       %negative:bool = slt %b, -1:i64
       print !0 %low, %negative)",
     R"(
       %x:i32 = groupid
       %y:i32 = groupid #1
       %low:i32 = iadd %x, %y
       %negative:bool = slt %y, -1
       print !0 %low, %negative)"},
    {"RangesOfIds", R"(
       %t:i32 = localindex
       %a:i32 = sdiv %t, 8
       %b:i32 = urem %t, 100
       %c:bool = slt %t, 64
       %f:f32 = utof %t
       %d:i32 = ftou %f
       print !0 %a, %b, %c, %d)",
     R"(
       %t:i32 = localindex
       %a:i32 = lshr %t, 3
       print !0 %a, %t, true, %t)"},
    {"FloatsKeepTheirEdgeCases", R"(
       %x:f32 = bufferload @in 0, 0, 0
       %flush:f32 = fmul %x, 1.0
       %nan:f32 = fmul %x, 0.0
       %sign:f32 = fadd %flush, 0.0
       %inexact:f32 = fdiv %x, 41.0
       %precise:f32 = fdiv.precise %x, 10.0
       %less:bool = flt %x, 1.0
       %unordered:bool = not %less
       print !0 %nan, %sign, %inexact, %precise, %unordered)",
     nullptr},
    {"ReciprocalsAndConvertedBools", R"(
       %x:f32 = bufferload @in 0, 0, 0
       %q:f32 = fdiv %x, 10.0
       %c:bool = feq %q, 1.0
       %i:i32 = select %c, 1, 0
       %b:bool = ieq %i, 0
       print !0 %b)",
     R"(
       %x:f32 = bufferload @in 0, 0, 0
       %q:f32 = fmul %x, 0.1
       %b:bool = fne %q, 1.0
       print !0 %b)"},
    {"EarlyReturnsBecomeIfs", R"(
       %c:bool = wavefirst true
       %r:i32 = block ^f {
         if %c {
           print !0 1
           break ^f 5
         }
         print !0 2
         yield 6
       }
       print !0 %r)",
     R"(
       %c:bool = wavefirst true
       %r:i32 = if %c {
         print !0 1
         yield 5
       } else {
         print !0 2
         yield 6
       }
       print !0 %r)"},
    {"BarriersStayOutsideGuards", R"(
       %c:bool = wavefirst true
       if %c { return }
       barrier sync group fence group groupshared)",
     nullptr},
    {"SmallIfsBecomeSelects", R"(
       %x:i32 = groupid
       %c:bool = ult %x, 5
       %r:i32 = if %c {
         %a:i32 = imul %x, 3
         yield %a
       } else { yield %x }
       print !0 %r)",
     R"(
       %x:i32 = groupid
       %c:bool = ult %x, 5
       %a:i32 = imul %x, 3
       %r:i32 = select %c, %a, %x
       print !0 %r)"},
    {"LoadsAreSharedAndTrimmed", R"(
       %a:i32, %b:i32, %c:i32, %d:i32 = bufferload @in 0, 1, 0
       %p:i32 = bufferload @out 0, 0, 0
       %q:i32 = bufferload @out 0, 0, 0
       bufferstore @out 0, %p, 0, %q
       %e:i32, %f:i32, %g:i32, %h:i32 = bufferload @in 0, 1, 0
       %r:i32 = bufferload @out 0, 0, 0
       print !0 %b, %g, %r)",
     R"(
       %b:i32, %c:i32 = bufferload @in 0, 1, 4
       %p:i32 = bufferload @out 0, 0, 0
       bufferstore @out 0, %p, 0, %p
       %r:i32 = bufferload @out 0, 0, 0
       print !0 %b, %c, %r)"},
    {"PollingGoesOn", R"(
       %a:i32 = bufferload @flag 0, 0, 0
       %b:i32 = bufferload @flag 0, 0, 0
       %c:i32 = bufferload @out 0, 0, 0
       print !0 %a, %b, %c
       loop ^l {
         %d:i32 = bufferload @out 0, 0, 0
         %done:bool = ine %d, 0
         if %done { break ^l }
       }
       barrier sync group fence group groupshared)",
     nullptr},
    {"InvariantsLeaveLoops", R"(
       %x:i32 = groupid
       loop {
         %a:i32 = bufferload @in 0, %x, 0
         %b:i32 = imul %a, %a
         print !0 %b
       })",
     R"(
       %x:i32 = groupid
       %a:i32 = bufferload @in 0, %x, 0
       %b:i32 = imul %a, %a
       loop { print !0 %b })"},
    {"ReductionsUnroll", R"(
       loop ^l %width = 4 {
         %done:bool = ieq %width, 0
         if %done { break ^l }
         print !0 %width
         barrier sync group fence group groupshared
         %half:i32 = udiv %width, 2
         continue %half
       })",
     R"(
       print !0 4
       barrier sync group fence group groupshared
       print !0 2
       barrier sync group fence group groupshared
       print !0 1
       barrier sync group fence group groupshared)"},
    {"UnrollingPromotesArrays", R"(
       variable $a private u32 1 x 300
       %x:i32 = groupid
       loop ^l %i = 0 {
         %done:bool = ule 300, %i
         if %done { break ^l }
         %v:i32 = imul %x, %i
         store $a %i, %v
         %next:i32 = iadd %i, 1
         continue %next
       }
       %r:i32 = load $a 299
       print !0 %r)",
     R"(
       %x:i32 = groupid
       %r:i32 = imul %x, 299
       print !0 %r)"},
    {"ConstantArraysBecomeTables", R"(
       variable $a private u32 1 x 5
       store $a 1, 7
       store $a 4, 9
       %x:i32 = groupid
       %r:i32 = load $a %x
       print !0 %r)",
     R"(
       variable $a constant u32 1 x 5 = 0, 7, 0, 0, 9
       %x:i32 = groupid
       %r:i32 = load $a %x
       print !0 %r)"},
};

class Optimize : public testing::TestWithParam<Case> {};

TEST_P(Optimize, Gives) {
  const auto& [name, before, after] = GetParam();
  Kernel kernel = parse(std::string(kHeader) + before);
  validate(kernel);
  passes::optimize(kernel);
  validate(kernel);
  EXPECT_EQ(print(kernel), print(parse(std::string(kHeader) + (after != nullptr ? after : before))));
}

INSTANTIATE_TEST_SUITE_P(, Optimize, testing::ValuesIn(kCases), [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace wavelane::ir
