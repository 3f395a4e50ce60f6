// The peer's side of the benchmark: bare Vulkan, with none of Wavelane's code. It obeys a plan, a text file with a
// command on each line. Each command is a method of Plan, which lists its arguments; enumerations are Vulkan's numbers.
#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <stdexcept>
#include <vector>

#include "context.h"

namespace peer {
namespace {

struct Object {
  Buffer buffer;
  VkImage image = VK_NULL_HANDLE;
  VkSampler sampler = VK_NULL_HANDLE;
  VkDeviceSize bytes = 0;
  std::vector<VkBufferImageCopy> subresources;
};

struct Pipeline {
  VkPipeline handle = VK_NULL_HANDLE;
  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkDescriptorSetLayout setLayout = VK_NULL_HANDLE;
  std::vector<VkDescriptorSetLayoutBinding> bindings;
};

struct Step {
  VkPipelineStageFlags stages;
  Recorder record;
};

constexpr VkPipelineStageFlags kCompute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
constexpr VkPipelineStageFlags kTransfer = VK_PIPELINE_STAGE_TRANSFER_BIT;

class Plan {
 public:
  explicit Plan(const char* path) : in_(path) {
    if (!in_) throw std::runtime_error(std::string("cannot read ") + path);
  }

  void obey() {
    const std::map<std::string, void (Plan::*)()> commands = {
        {"buffer", &Plan::buffer},     {"image", &Plan::image}, {"sampler", &Plan::sampler},
        {"pipeline", &Plan::pipeline}, {"set", &Plan::set},     {"load", &Plan::load},
        {"save", &Plan::save},         {"fill", &Plan::fill},   {"dispatch", &Plan::dispatch},
        {"copy", &Plan::copyObject},   {"run", &Plan::run},     {"time", &Plan::time},
        {"transfer", &Plan::transfer}};
    for (std::string command; in_ >> std::quoted(command);) (this->*commands.at(command))();
  }

 private:
  /// NAME BYTES
  void buffer() {
    Object& object = objects_[word()];
    object.bytes = number<VkDeviceSize>();
    object.buffer = vulkan_.deviceBuffer(object.bytes);
  }

  /// NAME TYPE FLAGS USAGE FORMAT WIDTH HEIGHT DEPTH MIPS LAYERS, then the bytes of each mip
  void image() {
    Object& object = objects_[word()];
    VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .samples = VK_SAMPLE_COUNT_1_BIT};
    read(info.imageType, info.flags, info.usage, info.format, info.extent.width, info.extent.height, info.extent.depth,
         info.mipLevels, info.arrayLayers);
    check(vkCreateImage(vulkan_.device, &info, nullptr, &object.image), "vkCreateImage");
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(vulkan_.device, object.image, &needs);
    VkDeviceMemory memory = vulkan_.allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    check(vkBindImageMemory(vulkan_.device, object.image, memory, 0), "vkBindImageMemory");

    for (uint32_t mip = 0; mip < info.mipLevels; ++mip) {
      const auto shrunk = [&](uint32_t size) { return std::max(size >> mip, 1U); };
      object.subresources.push_back(
          {.bufferOffset = object.bytes,
           .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, mip, 0, info.arrayLayers},
           .imageExtent = {shrunk(info.extent.width), shrunk(info.extent.height), shrunk(info.extent.depth)}});
      object.bytes += number<VkDeviceSize>();
    }
    const VkImageMemoryBarrier toGeneral{
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .image = object.image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, info.mipLevels, 0, info.arrayLayers}};
    vulkan_.run([&](VkCommandBuffer commands) {
      vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                           nullptr, 0, nullptr, 1, &toGeneral);
    });
  }

  /// NAME MIN MAG MIP U V W COMPARES COMPARISON BIAS MIN-LOD MAX-LOD RED GREEN BLUE ALPHA
  void sampler() {
    Object& object = objects_[word()];
    VkSamplerCustomBorderColorCreateInfoEXT border{.sType =
                                                       VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT};
    VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
    read(info.minFilter, info.magFilter, info.mipmapMode, info.addressModeU, info.addressModeV, info.addressModeW,
         info.compareEnable, info.compareOp, info.mipLodBias, info.minLod, info.maxLod);
    for (float& channel : border.customBorderColor.float32) read(channel);
    for (VkSamplerAddressMode mode : {info.addressModeU, info.addressModeV, info.addressModeW}) {
      if (mode != VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER) continue;
      info.borderColor = VK_BORDER_COLOR_FLOAT_CUSTOM_EXT;
      info.pNext = &border;
    }
    check(vkCreateSampler(vulkan_.device, &info, nullptr, &object.sampler), "vkCreateSampler");
  }

  /// NAME FILE ENTRY BINDINGS, then each binding's TYPE and COUNT
  void pipeline() {
    Pipeline& made = pipelines_[word()];
    std::ifstream file(word(), std::ios::binary | std::ios::ate);
    std::vector<uint32_t> code(static_cast<size_t>(file.tellg()) / 4);
    file.seekg(0).read(reinterpret_cast<char*>(code.data()), static_cast<std::streamsize>(code.size() * 4));
    const std::string entry = word();
    const auto count = number<uint32_t>();
    for (uint32_t i = 0; i < count; ++i) {
      made.bindings.push_back({i, number<VkDescriptorType>(), number<uint32_t>(), VK_SHADER_STAGE_COMPUTE_BIT});
    }

    const VkDescriptorSetLayoutCreateInfo setInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                  .bindingCount = count,
                                                  .pBindings = made.bindings.data()};
    check(vkCreateDescriptorSetLayout(vulkan_.device, &setInfo, nullptr, &made.setLayout), "the set's layout");
    const VkPipelineLayoutCreateInfo layoutInfo{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &made.setLayout};
    check(vkCreatePipelineLayout(vulkan_.device, &layoutInfo, nullptr, &made.layout), "vkCreatePipelineLayout");
    const VkShaderModuleCreateInfo moduleInfo{
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code.size() * 4, .pCode = code.data()};
    VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                     .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                               .pName = entry.c_str()},
                                     .layout = made.layout};
    check(vkCreateShaderModule(vulkan_.device, &moduleInfo, nullptr, &info.stage.module), "vkCreateShaderModule");
    check(vkCreateComputePipelines(vulkan_.device, VK_NULL_HANDLE, 1, &info, nullptr, &made.handle), "the pipeline");
  }

  /// NAME PIPELINE, then for each descriptor an OBJECT and what describe() reads
  void set() {
    VkDescriptorSet& made = sets_[word()];
    const Pipeline& owner = pipelines_.at(word());
    std::vector<VkDescriptorPoolSize> sizes = {{VK_DESCRIPTOR_TYPE_SAMPLER, 1}};
    for (const auto& binding : owner.bindings) sizes.push_back({binding.descriptorType, binding.descriptorCount});
    const VkDescriptorPoolCreateInfo poolInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                              .maxSets = 1,
                                              .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                              .pPoolSizes = sizes.data()};
    VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                     .descriptorSetCount = 1,
                                     .pSetLayouts = &owner.setLayout};
    check(vkCreateDescriptorPool(vulkan_.device, &poolInfo, nullptr, &info.descriptorPool), "vkCreateDescriptorPool");
    check(vkAllocateDescriptorSets(vulkan_.device, &info, &made), "vkAllocateDescriptorSets");
    for (const auto& binding : owner.bindings) {
      for (uint32_t element = 0; element < binding.descriptorCount; ++element) {
        describe({VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, made, binding.binding, element, 1,
                  binding.descriptorType},
                 objects_.at(word()));
      }
    }
  }

  /// For an image: VIEW-TYPE FORMAT FIRST-MIP MIPS FIRST-LAYER LAYERS. For a buffer: OFFSET BYTES, and a typed one's
  /// FORMAT.
  void describe(VkWriteDescriptorSet write, const Object& object) {
    VkDescriptorImageInfo imageInfo{.sampler = object.sampler, .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkDescriptorBufferInfo range{.buffer = object.buffer.handle};
    VkBufferView texels = VK_NULL_HANDLE;
    if (object.image) {
      VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = object.image};
      VkImageSubresourceRange& part = info.subresourceRange;
      part.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT;
      read(info.viewType, info.format, part.baseMipLevel, part.levelCount, part.baseArrayLayer, part.layerCount);
      check(vkCreateImageView(vulkan_.device, &info, nullptr, &imageInfo.imageView), "vkCreateImageView");
    }
    if (range.buffer) read(range.offset, range.range);
    if (write.descriptorType == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
        write.descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER) {
      const VkBufferViewCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                        nullptr,
                                        0,
                                        range.buffer,
                                        number<VkFormat>(),
                                        range.offset,
                                        range.range};
      check(vkCreateBufferView(vulkan_.device, &info, nullptr, &texels), "vkCreateBufferView");
    }
    write.pImageInfo = &imageInfo;
    write.pBufferInfo = &range;
    write.pTexelBufferView = &texels;
    vkUpdateDescriptorSets(vulkan_.device, 1, &write, 0, nullptr);
  }

  /// OBJECT FILE AGAIN. If AGAIN is 1, it is also loaded before each timed run.
  void load() {
    const Object& object = objects_.at(word());
    const Buffer staging = vulkan_.hostBuffer(object.bytes);
    std::ifstream file(word(), std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(staging.mapped), static_cast<std::streamsize>(object.bytes))) {
      throw std::runtime_error("an input file is too short");
    }
    const Recorder upload = [&object, staging](VkCommandBuffer commands) {
      if (!object.image) return copy(commands, staging, object.buffer);
      vkCmdCopyBufferToImage(commands, staging.handle, object.image, VK_IMAGE_LAYOUT_GENERAL,
                             static_cast<uint32_t>(object.subresources.size()), object.subresources.data());
    };
    vulkan_.run(upload);
    if (number<int>() != 0) rewinds_.push_back(upload);
  }

  /// OBJECT FILE
  void save() {
    const Object& object = objects_.at(word());
    const Buffer staging = vulkan_.hostBuffer(object.bytes);
    vulkan_.run([&](VkCommandBuffer commands) {
      if (!object.image) return copy(commands, object.buffer, staging);
      vkCmdCopyImageToBuffer(commands, object.image, VK_IMAGE_LAYOUT_GENERAL, staging.handle,
                             static_cast<uint32_t>(object.subresources.size()), object.subresources.data());
    });
    std::ofstream(word(), std::ios::binary)
        .write(reinterpret_cast<const char*>(staging.mapped), static_cast<std::streamsize>(object.bytes));
  }

  /// A step: OBJECT WORD. An image can only be zeroed.
  void fill() {
    const Object& target = objects_.at(word());
    steps_.push_back({kTransfer, [&target, value = number<uint32_t>()](VkCommandBuffer commands) {
                        if (!target.image)
                          return vkCmdFillBuffer(commands, target.buffer.handle, 0, VK_WHOLE_SIZE, value);
                        const VkClearColorValue zero{};
                        const VkImageSubresourceRange all{VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0,
                                                          VK_REMAINING_ARRAY_LAYERS};
                        vkCmdClearColorImage(commands, target.image, VK_IMAGE_LAYOUT_GENERAL, &zero, 1, &all);
                      }});
  }

  /// A step: FROM TO OFFSET. It copies the whole of FROM.
  void copyObject() {
    const Object& from = objects_.at(word());
    const Object& to = objects_.at(word());
    steps_.push_back({kTransfer, [&from, &to, offset = number<VkDeviceSize>()](VkCommandBuffer commands) {
                        if (!from.image) return copy(commands, from.buffer, to.buffer, offset);
                        for (const VkBufferImageCopy& mip : from.subresources) {
                          const VkImageCopy whole{mip.imageSubresource, {}, mip.imageSubresource, {}, mip.imageExtent};
                          vkCmdCopyImage(commands, from.image, VK_IMAGE_LAYOUT_GENERAL, to.image,
                                         VK_IMAGE_LAYOUT_GENERAL, 1, &whole);
                        }
                      }});
  }

  /// A step: PIPELINE SET, then `groups` X Y Z or `indirect` BUFFER OFFSET
  void dispatch() {
    const Pipeline& used = pipelines_.at(word());
    VkDescriptorSet bound = sets_.at(word());
    VkBuffer indirect = word() == "indirect" ? objects_.at(word()).buffer.handle : VK_NULL_HANDLE;
    VkDispatchIndirectCommand groups{};
    indirect ? read(groups.x) : read(groups.x, groups.y, groups.z);
    steps_.push_back({indirect ? kCompute | VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT : kCompute,
                      [&used, bound, indirect, groups](VkCommandBuffer commands) {
                        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, used.handle);
                        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, used.layout, 0, 1, &bound, 0,
                                                nullptr);
                        if (indirect) return vkCmdDispatchIndirect(commands, indirect, groups.x);
                        vkCmdDispatch(commands, groups.x, groups.y, groups.z);
                      }});
  }

  /// Runs the steps once.
  void run() {
    vulkan_.run([&](VkCommandBuffer commands) { recordSteps(commands); });
  }

  /// CLOCK RUNS WARM-SECONDS. The clock is `wall` for commands that are recorded beforehand, `recording` to count
  /// that too, or `timestamps`.
  void time() {
    const std::string clock = word();
    const VkQueryPoolCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2};
    VkQueryPool queries = VK_NULL_HANDLE;
    check(vkCreateQueryPool(vulkan_.device, &info, nullptr, &queries), "vkCreateQueryPool");
    report([&] {
      for (const Recorder& rewind : rewinds_) vulkan_.run(rewind);
      if (clock == "timestamps") return deviceMilliseconds(queries);
      if (clock == "recording") return wallMilliseconds([&] { run(); });
      vulkan_.record([&](VkCommandBuffer commands) { recordSteps(commands); });
      return wallMilliseconds([&] { vulkan_.submitAndWait(); });
    });
  }

  double deviceMilliseconds(VkQueryPool queries) {
    vulkan_.run([&](VkCommandBuffer commands) {
      vkCmdResetQueryPool(commands, queries, 0, 2);
      vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 0);
      recordSteps(commands);
      vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 1);
    });
    uint64_t ticks[2];
    check(vkGetQueryPoolResults(vulkan_.device, queries, 0, 2, sizeof ticks, ticks, sizeof *ticks,
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "vkGetQueryPoolResults");
    return static_cast<double>(ticks[1] - ticks[0]) * vulkan_.nanosecondsPerTick * 1e-6;
  }

  /// `up` or `down`, `mapped` or `heap`, BYTES RUNS WARM-SECONDS: times a copy between the device's memory and mapped
  /// memory. With `heap` the data also has to get from or to ordinary memory.
  void transfer() {
    const bool up = word() == "up";
    const bool fromHeap = word() == "heap";
    const Buffer device = vulkan_.deviceBuffer(number<VkDeviceSize>());
    const Buffer host = vulkan_.hostBuffer(device.size);
    std::vector<std::byte> heap(fromHeap ? device.size : 0, std::byte{1});
    vulkan_.record([&](VkCommandBuffer commands) { copy(commands, up ? host : device, up ? device : host); });
    report([&] {
      return wallMilliseconds([&] {
        if (up) std::ranges::copy(heap, host.mapped);
        vulkan_.submitAndWait();
        if (!up) std::copy_n(host.mapped, heap.size(), heap.begin());
      });
    });
  }

  void report(const std::function<double()>& once) {
    std::vector<double> times(number<size_t>());
    const double warmMilliseconds = number<double>() * 1e3;
    for (double spent = wallMilliseconds(once); spent < warmMilliseconds;) spent += wallMilliseconds(once);
    std::ranges::generate(times, once);
    std::ranges::sort(times);
    std::cout << R"({"median_ms": )" << times[times.size() / 2] << R"(, "min_ms": )" << times[0] << R"(, "device": )"
              << std::quoted(vulkan_.description) << "}\n";
  }

  static double wallMilliseconds(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }

  static void copy(VkCommandBuffer commands, const Buffer& from, const Buffer& to, VkDeviceSize offset = 0) {
    const VkBufferCopy whole{.dstOffset = offset, .size = from.size};
    if (whole.size != 0) vkCmdCopyBuffer(commands, from.handle, to.handle, 1, &whole);
  }

  void recordSteps(VkCommandBuffer commands) const {
    for (size_t i = 0; i < steps_.size(); ++i) {
      if (i != 0) barrier(commands, steps_[i - 1].stages | steps_[i].stages);
      steps_[i].record(commands);
    }
  }

  std::string word() {
    std::string text;
    if (!(in_ >> std::quoted(text))) throw std::runtime_error("the plan ends too soon");
    return text;
  }

  template <class T>
  T number() {
    if constexpr (std::is_floating_point_v<T>) return static_cast<T>(std::stod(word()));
    return static_cast<T>(std::stoull(word()));
  }

  template <class... T>
  void read(T&... fields) {
    ((fields = number<T>()), ...);
  }

  std::ifstream in_;
  Context vulkan_;
  std::map<std::string, Object> objects_;
  std::map<std::string, Pipeline> pipelines_;
  std::map<std::string, VkDescriptorSet> sets_;
  std::vector<Recorder> rewinds_;
  std::vector<Step> steps_;
};

}  // namespace
}  // namespace peer

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: bench_peer PLAN");
  peer::Plan(argv[1]).obey();
  // Tearing a driver down is no part of what is measured.
  std::cout.flush();
  std::_Exit(0);
} catch (const std::exception& error) {
  std::cerr << "bench_peer: " << error.what() << "\n";
  return 1;
}
