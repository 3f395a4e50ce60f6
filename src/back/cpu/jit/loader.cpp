#include "back/cpu/jit/loader.h"

#include <fmt/core.h>
#include <llvm/ExecutionEngine/JITEventListener.h>
#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/RTDyldObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/Support/Process.h>
#include <llvm/TargetParser/Host.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <mutex>

#include "back/cpu/emit/emit.h"
#include "wavelane/error.h"

namespace wavelane::cpu {
namespace {

namespace orc = llvm::orc;

void check(llvm::Error error) {
  if (error) throw DeviceError("cannot load the kernel's machine code: " + llvm::toString(std::move(error)));
}

/// All that generated code may call.
orc::SymbolMap helpers(orc::ExecutionSession& session) {
  orc::SymbolMap symbols;
  const auto add = [&](const char* name, auto* function) {
    symbols[session.intern(name)] = {orc::ExecutorAddr::fromPtr(function), llvm::JITSymbolFlags::Exported};
  };
  add("wavelaneEvaluate", &wavelaneEvaluate);
  add("memcpy", &std::memcpy);
  add("memset", &std::memset);
  return symbols;
}

struct Jit {
  Jit() {
    linker.registerJITEventListener(*llvm::JITEventListener::createGDBRegistrationListener());
    check(helperLibrary.define(orc::absoluteSymbols(helpers(session))));
  }

  orc::ExecutionSession session{
      std::make_unique<orc::UnsupportedExecutorProcessControl>(nullptr, nullptr, llvm::sys::getProcessTriple())};
  orc::RTDyldObjectLinkingLayer linker{session, [] { return std::make_unique<llvm::SectionMemoryManager>(); }};
  orc::JITDylib& helperLibrary = session.createBareJITDylib("helpers");
  std::mutex mutex;
  uint64_t libraries = 0;
};

// Never destroyed, as kernels may outlive any static.
Jit& jit() {
  static Jit* const instance = new Jit;
  return *instance;
}

}  // namespace

struct LoadedObject::Library {
  orc::JITDylib& symbols;

  ~Library() {
    const std::scoped_lock lock(jit().mutex);
    llvm::consumeError(jit().session.removeJITDylib(symbols));
    jit().session.getSymbolStringPool()->clearDeadEntries();
  }
};

LoadedObject::LoadedObject(const std::string& object, const std::string& symbol) {
  Jit& shared = jit();
  const std::scoped_lock lock(shared.mutex);
  library_.reset(new Library{shared.session.createBareJITDylib(std::to_string(++shared.libraries))});
  library_->symbols.addToLinkOrder(shared.helperLibrary);
  check(shared.linker.add(library_->symbols, llvm::MemoryBuffer::getMemBufferCopy(object)));
  auto found = shared.session.lookup({&library_->symbols}, symbol);
  check(found.takeError());
  address_ = found->getAddress().toPtr<void*>();

  if (std::getenv("WAVELANE_PERF_MAP") != nullptr) {
    // The place and the format are perf's. The object's size bounds that of its one function.
    std::ofstream(fmt::format("/tmp/perf-{}.map", llvm::sys::Process::getProcessId()), std::ios::app)
        << fmt::format("{:x} {:x} {}\n", found->getAddress().getValue(), object.size(), symbol);
  }
}

LoadedObject::~LoadedObject() = default;

}  // namespace wavelane::cpu
