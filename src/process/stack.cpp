#include "process/stack.h"

#include <sys/mman.h>

#include <exception>

#include "wavelane/error.h"

/// Calls `function(argument)` with the stack pointer at `top`. The frame pointer keeps the old one, and the call frame
/// information says so, which lets debuggers and profilers see the callers. swapcontext would make system calls.
extern "C" void wavelaneCallOnStack(void* argument, void (*function)(void*), void* top);

asm(R"(
  .pushsection .text
  .p2align 4
  .globl wavelaneCallOnStack
  .hidden wavelaneCallOnStack
  .type wavelaneCallOnStack, %function
wavelaneCallOnStack:
  .cfi_startproc
)"
#if defined(__x86_64__)
    R"(
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
)"
#elif defined(__aarch64__)
    R"(
  stp x29, x30, [sp, -16]!
  mov x29, sp
  .cfi_def_cfa x29, 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov sp, x2
  blr x1
  mov sp, x29
  ldp x29, x30, [sp], 16
  .cfi_def_cfa sp, 0
)"
#else
#error "Stacks can be switched on x86-64 and AArch64."
#endif
    R"(
  ret
  .cfi_endproc
  .size wavelaneCallOnStack, . - wavelaneCallOnStack
  .popsection
)");

// AddressSanitizer must be told of each switch. Without it, these are null.
extern "C" [[gnu::weak]] void __sanitizer_start_switch_fiber(void** frames, const void* bottom, size_t bytes);
extern "C" [[gnu::weak]] void __sanitizer_finish_switch_fiber(void* frames, const void** oldBottom, size_t* oldBytes);

namespace wavelane::process {
namespace {

/// At the bottom, and never accessible. It is a whole number of pages of any size.
constexpr size_t kGuardBytes = size_t{256} << 10;

thread_local bool onOurStack = false;

struct Call {
  void (*function)(const void*);
  const void* argument;
  std::exception_ptr failure;
};

bool sanitized() { return __sanitizer_start_switch_fiber != nullptr; }

void makeCall(void* given) {
  Call& call = *static_cast<Call*>(given);
  const void* callersBottom = nullptr;
  size_t callersBytes = 0;
  if (sanitized()) __sanitizer_finish_switch_fiber(nullptr, &callersBottom, &callersBytes);
  try {
    call.function(call.argument);
  } catch (...) {
    call.failure = std::current_exception();
  }
  if (sanitized()) __sanitizer_start_switch_fiber(nullptr, callersBottom, callersBytes);
}

}  // namespace

Stack::Stack() {
  void* memory =
      mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) throw DeviceError("out of memory for a stack");
  mprotect(memory, kGuardBytes, PROT_NONE);
  madvise(memory, kBytes, MADV_NOHUGEPAGE);
  bottom_ = static_cast<std::byte*>(memory);
}

Stack::~Stack() { munmap(bottom_, kBytes); }

bool Stack::isCurrent() { return onOurStack; }

void Stack::run(void (*function)(const void*), const void* argument) {
  if (onOurStack) return function(argument);
  Call call{function, argument};
  void* frames = nullptr;
  onOurStack = true;
  if (sanitized()) __sanitizer_start_switch_fiber(&frames, bottom_, kBytes);
  wavelaneCallOnStack(&call, makeCall, bottom_ + kBytes);
  if (sanitized()) __sanitizer_finish_switch_fiber(frames, nullptr, nullptr);
  onOurStack = false;
  if (call.failure) std::rethrow_exception(call.failure);
}

}  // namespace wavelane::process
