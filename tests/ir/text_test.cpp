#include "ir/text.h"

#include <gmock/gmock.h>

#include "ir/validate.h"
#include "wavelane/error.h"

namespace wavelane::ir {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Text, RoundTrips) {
  const std::string text = R"(kernel "main" 8 4 1 wave 32
resource @data structured f32 4 16 writable coherent counter array 3
resource @photo texture2d f32 4 16
resource @smooth sampler u32 1 0 comparison
variable $tile[][] groupshared u32 1 x 4 x 8
variable $w constant f16 2 = 0.5, 0x7c00
variable $w'2 private bool 1
message "a \22quoted\22 %u\0a"
%0:i32 = localid #1
%1:f32 = loop.dontunroll ^0 %2 = 0, %3 = -0.0 {
  %4:i32 = atomic.compareexchange $tile[][] %2, -1, 0x12345678
  %5:bool = ult %4, %0
  %6:f32 = if.flatten %5 {
    break ^0 %3
  } else {
    %7:f32 = fadd.precise %3, 0x7fc00000:f32
    yield %7
  }
  continue %4, %6
}
%8:f32, %9:f32, %10:f32, %11:f32 = gather @photo @smooth #2 0, 0, %1, 1e-10, 0.0, 0.0, 0, 0, 0, 0.0
if true {
  print !0 5:i64, 0.1:f64
  return
}
)";
  const Kernel kernel = parse(text);
  validate(kernel);
  EXPECT_EQ(print(kernel), text);
  EXPECT_EQ(print(kernel.clone()), text);
  const std::string annotated = print(kernel, [](const Inst& inst) { return inst.op == Op::If ? "varying" : ""; });
  EXPECT_THAT(annotated, HasSubstr("if true {  ; varying\n"));
  EXPECT_EQ(print(parse(annotated)), text);
}

TEST(Text, FaultsAreNamed) {
  const std::pair<const char*, const char*> faults[] = {
      {"frobnicate", "<ir>:1:1: error: unknown operation"},
      {"\n%a:i32 = iadd %b, 1", "<ir>:2:15: error: '%b' is not defined"},
      {"block {", "expected '}'"},
      {"message \"open", "expected a string"},
      {"%a:i32 = iadd 1,", "expected a number"},
      {"%a:i32 = iadd 1, 1.0", "iadd 1, 1.0  ; <<< the operands do not match"},
      {"%a:i32 = iadd 1, 1:i64", "the operands do not match"},
      {"%a:i16 = zext 1", "the widths do not suit"},
      {"block {\n%a:i32 = localindex\n}\n%b:i32 = not %a", "not visible"},
      {"%a:i32 = block {\nyield 1.0\n}", "do not match the target"},
      {"block ^a {\n}\nbreak ^a", "not around"},
      {"loop {\nblock {\ncontinue\n}\n}", "only a loop's own region"},
      {"return\nbarrier", "its only terminator"},
      {"variable $v private f32 2\nstore $v #1 0, 1.0, 2.0", "too few components"},
      {"variable $v private f32 2\n%a:i32 = load $v 0", "not the variable's"},
      {"resource @r raw u32 1 4\nbufferstore @r 0, 0, 0, 1", "read-only"},
      {"resource @r texture2d u32 1 4\n%a:i32 = bufferload @r 0, 0, 0", "wrong kind"},
  };
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { validate(parse(fault.first)); }, ThrowsMessage<Error>(HasSubstr(fault.second))) << fault.first;
  }
}

}  // namespace
}  // namespace wavelane::ir
