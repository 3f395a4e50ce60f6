#include "back/cpu/compile/machine_code.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Scalar.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "back/cpu/compile/huge_kernel.h"
#include "back/cpu/compile/start_llvm.h"
#include "support/check.h"
#include "support/room.h"
#include "wavelane/error.h"

namespace llvm {
/// LLVM installs no header for its targets' passes.
FunctionPass* createX86FixupVectorConstants();
}  // namespace llvm

namespace wavelane::cpu {
namespace {

/// Asks for about twice what LLVM takes.
void requireMemoryFor(size_t instructions) {
  if (!hasRoomFor((size_t{8} << 20) + 2048 * instructions)) throw DeviceError("out of memory for making machine code");
}

std::unique_ptr<llvm::TargetMachine> createMachine(const Target& target) {
  requireMemoryFor(0);
  // The features alone say what may be used, so that a narrower setting really is narrower.
  return std::unique_ptr<llvm::TargetMachine>(
      startLlvm().createTargetMachine(llvm::sys::getProcessTriple(), "generic", target.features, {}, llvm::Reloc::PIC_,
                                      llvm::CodeModel::Small, llvm::CodeGenOptLevel::Default));
}

/// The pass would store a permutation's indices as bytes, and spend a vector unit on widening them at each use.
bool slowsVectorCode([[maybe_unused]] const llvm::Pass& pass) {
#if defined(__x86_64__)
  static const llvm::AnalysisID id = std::unique_ptr<llvm::Pass>(llvm::createX86FixupVectorConstants())->getPassID();
  return pass.getPassID() == id;
#else
  return false;
#endif
}

class Passes : public llvm::legacy::PassManager {
 public:
  explicit Passes(Bulk bulk) : bulk_(bulk) {}

  void add(llvm::Pass* pass) override {
    std::unique_ptr<llvm::Pass> owned(pass);
    if (slowsVectorCode(*pass)) return;
    if (bulk_ != Bulk::Ordinary) owned = forLargeKernel(std::move(owned));
    if (owned != nullptr) PassManager::add(owned.release());
  }

 private:
  Bulk bulk_;
};

/// Turns stack slots into values. LLVM's own pass would visit the rest of the kernel for each.
void promoteSlots(llvm::Function& kernel, Bulk bulk) {
  std::vector<llvm::AllocaInst*> slots;
  for (llvm::Instruction& inst : kernel.getEntryBlock()) {
    auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&inst);
    if (slot != nullptr && llvm::isAllocaPromotable(slot)) slots.push_back(slot);
  }
  if (bulk == Bulk::Huge) keepShortLived(kernel, slots);
  for (llvm::AllocaInst* slot : slots) {
    llvm::SmallVector<llvm::Instruction*, 8> accesses;
    for (llvm::User* user : slot->users()) accesses.push_back(llvm::cast<llvm::Instruction>(user));
    llvm::SSAUpdater updater;
    llvm::LoadAndStorePromoter(accesses, updater).run(accesses);
    slot->eraseFromParent();
  }
}

/// One kernel on its way through LLVM.
struct Compilation {
  Compilation(const WaveForm& form, const Target& target)
      : machine(createMachine(target)), name(symbolOf(form.kernel.entry.name)) {
    size_t instructions = 0;
    ir::walk(form.kernel.body(), [&](const ir::Inst&) { ++instructions; });
    requireMemoryFor(instructions);
    module.setTargetTriple(machine->getTargetTriple().str());
    module.setDataLayout(machine->createDataLayout());
    report = emitKernel(module, name, form, target);
    for (const llvm::Function* function : report.functions) bulk = std::max(bulk, bulkOf(*function));
    std::string problems;
    llvm::raw_string_ostream stream(problems);
    if (llvm::verifyModule(module, &stream)) internalError("the CPU's emitter made bad code: " + problems);
  }

  std::string text() const {
    std::string listing;
    llvm::raw_string_ostream(listing) << module;
    return listing;
  }

  // The emitter's output is finished vector code that only needs tidying.
  void tidy() {
    requireMemoryFor(module.getInstructionCount());
    for (llvm::Function* function : report.functions) promoteSlots(*function, bulk);
    Passes passes(bulk);
    passes.add(llvm::createTargetTransformInfoWrapperPass(machine->getTargetIRAnalysis()));
    passes.add(llvm::createEarlyCSEPass());
    passes.add(llvm::createCFGSimplificationPass());
    passes.add(llvm::createDeadCodeEliminationPass());
    passes.add(llvm::createLICMPass());
    passes.run(module);
    for (llvm::Function* function : report.functions) {
      if (bulk == Bulk::Large) cutLongBlocks(*function);
      if (bulk == Bulk::Huge) report.code.scratchBytes = shortenLives(*function, report.code.scratchBytes);
    }
  }

  std::string generate(llvm::CodeGenFileType type) {
    tidy();
    llvm::SmallVector<char, 0> bytes;
    llvm::raw_svector_ostream stream(bytes);
    Passes passes(bulk);
    require(!machine->addPassesToEmitFile(passes, stream, nullptr, type), "LLVM cannot write object files");
    passes.run(module);
    return {bytes.begin(), bytes.end()};
  }

  std::unique_ptr<llvm::TargetMachine> machine;  ///< It comes first, as making it starts LLVM.
  llvm::LLVMContext context;
  llvm::Module module{"kernel", context};
  std::string name;
  Report report;
  Bulk bulk = Bulk::Ordinary;
};

}  // namespace

Object makeObject(const WaveForm& form, const Target& target) {
  Compilation compilation(form, target);
  std::string file = compilation.generate(llvm::CodeGenFileType::ObjectFile);
  return {compilation.report.code, std::move(file)};
}

std::string listLlvm(const WaveForm& form, const Target& target) {
  Compilation compilation(form, target);
  compilation.tidy();
  return compilation.text();
}

std::string listAssembly(const WaveForm& form, const Target& target, Report* report) {
  Compilation compilation(form, target);
  compilation.machine->Options.MCOptions.AsmVerbose = report != nullptr;
  std::string assembly = compilation.generate(llvm::CodeGenFileType::AssemblyFile);
  if (report != nullptr) *report = compilation.report;
  return assembly;
}

}  // namespace wavelane::cpu
