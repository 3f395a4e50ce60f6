#include "back/cpu/emit/kernel_module.h"

#include <llvm/IR/Module.h>

#include "back/cpu/wave/queries.h"

namespace wavelane::cpu {
namespace {

Val addZeros(llvm::Module& module) {
  auto* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), sizeof(host::Descriptor));
  auto* zeros = new llvm::GlobalVariable(module, type, true, llvm::GlobalValue::PrivateLinkage,
                                         llvm::Constant::getNullValue(type), "zeros");
  zeros->setAlignment(llvm::Align(alignof(host::Descriptor)));
  return zeros;
}

bool hasManyAccesses(const WaveForm& form, const Bundles& bundles) {
  constexpr size_t kMostInlineAccesses = 64;
  size_t accesses = 0;
  ir::walk(form.kernel.body(), [&](const ir::Inst& inst) {
    if (has(inst.op, ir::kResource) && form.uniformity.anyVaries(inst.operands) && bundles.of(inst) == nullptr)
      accesses += form.layout.parts();
  });
  return accesses > kMostInlineAccesses;
}

/// Code of this size no longer fits the processor's cache of decoded instructions, so a loop costs it little.
bool hasMuchRepeatedArithmetic(const WaveForm& form) {
  constexpr size_t kMostUnrolled = 8000;
  size_t instructions = 0;
  ir::walk(form.kernel.body(), [&](const ir::Inst& inst) {
    if (isArithmetic(inst.op) && form.uniformity.varies(inst.result())) instructions += form.layout.parts();
  });
  return form.layout.parts() > 1 && instructions > kMostUnrolled;
}

Report startReport(const WaveForm& form) {
  static_assert(sizeof(WaveState) <= host::kCacheLine);
  return {.code = {.scratchBytes = form.resumable ? host::kCacheLine : 0, .flushesDenormals = !form.flushesInCode}};
}

}  // namespace

KernelModule::KernelModule(llvm::Module& module, const WaveForm& form, const Target& target)
    : module(module),
      form(form),
      target(target),
      report(startReport(form)),
      ranges(laneRanges(form.kernel, form.uniformity, form.layout)),
      presets(form),
      uses(countUses(form.kernel)),
      terms(form.kernel.valueCount()),
      zeros(addZeros(module)),
      placements(placeVariables(module, form.kernel, form.layout, report.code)),
      bundles(form),
      subroutines(zeros),
      callsSubroutines(hasManyAccesses(form, bundles)),
      rollsRuns(hasMuchRepeatedArithmetic(form)) {}

llvm::Function& KernelModule::addFunction(const std::string& name, llvm::Type* result,
                                          llvm::ArrayRef<llvm::Type*> moreParameters) {
  llvm::LLVMContext& context = module.getContext();
  std::vector<llvm::Type*> parameters(kCancelArgument + 1, llvm::PointerType::getUnqual(context));
  parameters.insert(parameters.end(), moreParameters.begin(), moreParameters.end());
  llvm::Function& function = *llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                                                     llvm::GlobalValue::ExternalLinkage, name, module);
  for (Argument argument : {kBindingsArgument, kRunArgument, kScratchArgument, kGroupSharedArgument})
    function.addParamAttr(argument, llvm::Attribute::NoAlias);
  for (Argument argument : {kScratchArgument, kGroupSharedArgument})
    function.addParamAttr(argument, llvm::Attribute::getWithAlignment(context, llvm::Align(host::kCacheLine)));
  function.setDoesNotThrow();
  function.addFnAttr("min-legal-vector-width", std::to_string(target.width * 32));
  function.addFnAttr("prefer-vector-width", std::to_string(target.width * 32));
  function.addFnAttr("tune-cpu", target.processor);
  function.addFnAttr("probe-stack", "inline-asm");
  function.addFnAttr("denormal-fp-math-f32", form.flushesInCode ? "ieee" : "preserve-sign");
  report.functions.push_back(&function);
  return function;
}

}  // namespace wavelane::cpu
