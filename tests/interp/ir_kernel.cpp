#include "interp/ir_kernel.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>
#include <atomic>

#include "back/interp/interp.h"
#include "ir/text.h"

namespace wavelane::interp {
namespace {

constexpr std::string_view kPrologue = R"(kernel "main" {0} 1 1 wave {1}
resource @b structured u32 1 4 writable coherent
resource @plain structured u32 1 4 writable
resource @out structured u32 1 4 writable
variable $s[] groupshared u32 1 x {0}
variable $sum private u32 1
%lane:i32 = localindex
%group:i32 = groupid
%base:i32 = imul %group, {0}
%id:i32 = iadd %base, %lane
store $s[] %lane, 0
barrier sync group fence group groupshared
)";
constexpr size_t kBuffers = 3;
constexpr uint32_t kWords = 64;

}  // namespace

bool races(const std::string& body, ir::MemoryModel model) {
  ir::Kernel kernel = ir::parse(fmt::format(kPrologue, kIrGroupSize, kIrWaveSize) + body);
  kernel.memoryModel = model;
  std::array<std::array<uint32_t, kWords>, kBuffers> memory{};
  std::array<host::Descriptor, kBuffers> descriptors;
  std::array<host::Binding, kBuffers> bindings;
  for (size_t i = 0; i < kBuffers; ++i) {
    descriptors[i] = {.data = reinterpret_cast<std::byte*>(memory[i].data()), .size = kWords};
    bindings[i] = {&descriptors[i], 1};
  }
  const std::atomic<bool> cancel = false;
  Workers workers(1);
  const Report report = Executable(std::move(kernel), {}).run({bindings.data(), {kIrGroups, 1, 1}, &cancel}, workers);
  for (const Finding& finding : report.findings) EXPECT_EQ(finding.kind, FindingKind::Race) << finding.text;
  return report.hasErrors();
}

}  // namespace wavelane::interp
