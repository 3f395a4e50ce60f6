#include "execution/round_trip.h"

#include <deque>

#include "back/spirv/writer.h"
#include "front/spirv/reader.h"
#include "ir/validate.h"
#include "runtime/state.h"

namespace wavelane::execution {
namespace {

using namespace runtime;

/// Each resource's binding is its number, by which it is known again.
ir::Kernel roundTrip(const ir::Kernel& original) {
  ir::Kernel numbered = original.clone();
  const auto count = static_cast<uint32_t>(numbered.entry.resources.size());
  for (uint32_t i = 0; i < count; ++i) {
    ResourceInfo& resource = numbered.entry.resources[i];
    resource.descriptor = {.binding = i, .counter = count + i};
    // These would come back as other kinds of resource than the job binds.
    resource.textureBuffer = resource.combined = false;
  }
  const std::vector<uint32_t> words = spirv::write(std::move(numbered), {});
  const auto module =
      spirv_reader::load("round trip", {reinterpret_cast<const char*>(words.data()), 4 * words.size()}, {});
  ir::Kernel read = module->lower(original.entry.name);
  ir::validate(read);
  read.entry.waveSize = original.entry.waveSize;  // Vulkan keeps it in the pipeline.
  return read;
}

class RoundTripCode : public Code {
 public:
  RoundTripCode(Backend& backend, const ir::Kernel& original)
      : original_(original.entry), kernel_(roundTrip(original)), code_(backend.load(kernel_)) {}

  std::unique_ptr<Launch> bind(const Bindings& bindings) override {
    const auto pushed = std::ranges::find(original_.resources, true, &ResourceInfo::pushConstant);
    Bindings& renumbered = bindings_.emplace_back();
    for (const ResourceInfo& resource : kernel_.entry.resources) {
      const size_t number = resource.vulkanBinding.value_or(pushed - original_.resources.begin());
      renumbered.push_back(resource.used ? bindings.at(number) : std::vector<Bound>{});
    }
    return code_->bind(renumbered);
  }

 private:
  const EntryPointInfo& original_;
  ir::Kernel kernel_;
  std::deque<Bindings> bindings_;
  std::unique_ptr<Code> code_;
};

class RoundTripBackend : public Backend {
 public:
  explicit RoundTripBackend(std::unique_ptr<Backend> inner) : inner_(std::move(inner)) {}

  std::unique_ptr<Code> load(const ir::Kernel& kernel) override {
    return std::make_unique<RoundTripCode>(*inner_, kernel);
  }

  DeviceInfo info() const override { return inner_->info(); }
  std::unique_ptr<Storage> createBuffer(size_t bytes) override { return inner_->createBuffer(bytes); }
  std::unique_ptr<Storage> createTexture(const TextureShape& shape) override { return inner_->createTexture(shape); }
  uint64_t deviceAddress(Storage& buffer) override { return inner_->deviceAddress(buffer); }
  void write(const BufferRange& to, const std::byte* from) override { inner_->write(to, from); }
  void read(const BufferRange& from, std::byte* to) override { inner_->read(from, to); }
  void copy(const BufferRange& from, const BufferRange& to) override { inner_->copy(from, to); }
  void fill(const BufferRange& range, uint32_t word) override { inner_->fill(range, word); }
  void write(const TextureRange& to, const std::byte* from) override { inner_->write(to, from); }
  void read(const TextureRange& from, std::byte* to) override { inner_->read(from, to); }
  void copy(const TextureRange& from, const TextureRange& to) override { inner_->copy(from, to); }
  void fill(const TextureRange& range, std::span<const std::byte> texel) override { inner_->fill(range, texel); }
  void finish() override { inner_->finish(); }
  void startTimer() override { inner_->startTimer(); }
  double stopTimer() override { return inner_->stopTimer(); }
  bool survivesFork() const override { return inner_->survivesFork(); }

 private:
  std::unique_ptr<Backend> inner_;
};

}  // namespace

void addRoundTrip(const Device& device) {
  std::unique_ptr<Backend>& backend = device.state()->backend;
  backend = std::make_unique<RoundTripBackend>(std::move(backend));
}

}  // namespace wavelane::execution
