#include "front/spirv/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "front/spirv/translate/translator.h"

namespace wavelane::spirv_reader {
namespace {

/// Of translation: see origins.h. A shader with no variable pointers takes one, and few take over two.
constexpr int kMaxRounds = 16;

class SpirvModule : public front::Module {
 public:
  SpirvModule(std::string name, std::string_view bytes, const CompileOptions& options)
      : binary_(std::move(name), bytes), options_(options) {
    for (const EntryPoint& entryPoint : binary_.entryPoints) names_.push_back(entryPoint.name);
  }

  const CompileOptions& specialize(const std::map<uint32_t, uint64_t>& constants) {
    for (const Instruction& inst : binary_.declarations) {
      const std::optional<uint32_t> id = binary_.annotations.find(inst.result, spv::DecorationSpecId);
      if (!id || !constants.contains(*id)) continue;
      const uint64_t bits = constants.at(*id);
      const bool isBool = inst.op != spv::OpSpecConstant;
      options_.specializations[std::to_string(*id)] = isBool ? fmt::to_string(bits != 0) : fmt::format("{:#x}", bits);
    }
    return options_;
  }

  const std::vector<std::string>& entryPoints() const override { return names_; }

  ir::Kernel lower(const std::string& entryPoint) override { return lowerForWaveSize(entryPoint, 0); }

  bool dependsOnWaveSize() const override { return binary_.hasCooperativeMatrices; }

  ir::Kernel lowerForWaveSize(const std::string& entryPoint, uint32_t waveSize) override {
    const auto found = std::ranges::find(binary_.entryPoints, entryPoint, &EntryPoint::name);
    if (found == binary_.entryPoints.end()) binary_.fail({}, "there is no entry point '" + entryPoint + "'");
    if (waveSize == 0 && dependsOnWaveSize()) waveSize = Translator(binary_, options_).usualWaveSize(*found);
    Origins origins;
    for (int round = 0; round < kMaxRounds; ++round) {
      Translator translator(binary_, options_);
      translator.origins = std::move(origins);
      ir::Kernel kernel = translator.run(*found, waveSize);
      storageImages_[entryPoint] = translator.resources.storageImages();
      if (translator.origins.settle()) return kernel;
      origins = std::move(translator.origins);
    }
    binary_.fail({}, fmt::format("variable pointers may derive from one another {} deep", kMaxRounds));
  }

  void restoreDeclarations(EntryPointInfo& entry) const override {
    for (const uint32_t index : storageImages_.at(entry.name)) entry.resources[index].writable = true;
  }

  std::vector<Diagnostic> warnings() const override { return {}; }
  std::vector<std::string> dependencies() const override { return {binary_.file}; }

 private:
  Binary binary_;
  CompileOptions options_;
  std::vector<std::string> names_;
  std::map<std::string, std::set<uint32_t>> storageImages_;  ///< By entry point.
};

}  // namespace

std::unique_ptr<front::Module> load(std::string name, std::string_view bytes, const CompileOptions& options) {
  return std::make_unique<SpirvModule>(std::move(name), bytes, options);
}

std::unique_ptr<front::Module> loadForPipeline(std::string name, std::string_view bytes,
                                               const std::map<uint32_t, uint64_t>& constants, CompileOptions& options) {
  auto module = std::make_unique<SpirvModule>(std::move(name), bytes, options);
  options = module->specialize(constants);
  return module;
}

}  // namespace wavelane::spirv_reader
