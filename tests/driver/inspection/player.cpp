// A Vulkan application that does what its argument says: a list of steps in JSON, which steps.py makes.
#include <fmt/ranges.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "driver/application.h"

namespace wavelane::driver_test {
namespace {

using Json = nlohmann::json;

constexpr VkImageSubresourceRange kWholeImage = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

struct Image {
  VkImage handle = VK_NULL_HANDLE;
  VkImageView view = VK_NULL_HANDLE;
};

class Player {
 public:
  explicit Player(bool robust) : app_({.validates = false, .robust = robust}) {}

  void play(const Json& step) {
    const std::string what = step["do"];
    if (what == "buffer") {
      buffers_[step["name"]] = app_.buffer(4 * step["words"].get<size_t>());
    } else if (what == "write") {
      const std::vector<uint32_t> words = wordsOf(step["data"]);
      std::memcpy(buffers_.at(step["name"]).data + 4 * step["at"].get<size_t>(), words.data(), 4 * words.size());
    } else if (what == "image") {
      makeImage(step);
    } else if (what == "pipeline") {
      makePipeline(step);
    } else if (what == "submit") {
      submit(step);
    } else if (what == "print") {
      fmt::print("{}\n", fmt::join(buffers_.at(step["name"]).read(), " "));
      std::fflush(stdout);
    } else if (what == "kill") {
      raise(SIGKILL);
    } else if (what == "_exit") {
      _exit(0);
    } else if (what == "exit") {
      std::exit(step["status"]);
    } else {
      commands_.push_back(step);
    }
  }

 private:
  /// A buffer's name stands for its address.
  std::vector<uint32_t> wordsOf(const Json& values) {
    std::vector<uint32_t> words;
    for (const Json& value : values) {
      if (value.is_number()) {
        words.push_back(value);
        continue;
      }
      const VkBufferDeviceAddressInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                           .buffer = buffers_.at(value).handle};
      const VkDeviceAddress address = vkGetBufferDeviceAddress(app_.device, &info);
      words.insert(words.end(), {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32)});
    }
    return words;
  }

  /// From a name, a first word and a count of words.
  VkDescriptorBufferInfo rangeOf(const Json& range) const {
    if (range.is_string()) return buffers_.at(range).range(0, buffers_.at(range).size);
    return buffers_.at(range[0]).range(4 * range[1].get<size_t>(), 4 * range[2].get<size_t>());
  }

  void makeImage(const Json& step) {
    Image& image = images_[step["name"]];
    image.handle =
        app_.make(vkCreateImage, vkDestroyImage,
                  {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                   .imageType = VK_IMAGE_TYPE_2D,
                   .format = VK_FORMAT_R8G8B8A8_UNORM,
                   .extent = {step["width"], step["height"], 1},
                   .mipLevels = 1,
                   .arrayLayers = 1,
                   .samples = VK_SAMPLE_COUNT_1_BIT,
                   .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT});
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(app_.device, image.handle, &needs);
    succeed(vkBindImageMemory(app_.device, image.handle, app_.allocate(needs.size), 0));
    image.view = app_.make(vkCreateImageView, vkDestroyImageView,
                           {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                            .image = image.handle,
                            .viewType = VK_IMAGE_VIEW_TYPE_2D,
                            .format = VK_FORMAT_R8G8B8A8_UNORM,
                            .components = {.r = step["red"]},
                            .subresourceRange = kWholeImage});
  }

  void makePipeline(const Json& step) {
    const std::string name = step["name"];
    types_[name] = step["types"].get<std::vector<VkDescriptorType>>();
    const uint32_t constant = step["constant"];
    const VkSpecializationMapEntry entry{0, 0, sizeof constant};
    const VkSpecializationInfo constants{1, &entry, sizeof constant, &constant};
    const auto specialize = [&](VkComputePipelineCreateInfo& info) { info.stage.pSpecializationInfo = &constants; };
    pipelines_[name] = app_.pipeline(step["glsl"], app_.setLayout(types_[name]), specialize);
    if (!step["labelled"]) return;
    const VkDebugUtilsObjectNameInfoEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                              VK_OBJECT_TYPE_PIPELINE,
                                              reinterpret_cast<uint64_t>(pipelines_[name].handle), name.c_str()};
    succeed(app_.command<PFN_vkSetDebugUtilsObjectNameEXT>("vkSetDebugUtilsObjectNameEXT")(app_.device, &label));
  }

  void writeImage(VkDescriptorSet set, uint32_t binding, VkDescriptorType type, const Image& image) {
    const VkSampler sampler = app_.make(
        vkCreateSampler, vkDestroySampler,
        {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR});
    const VkDescriptorImageInfo info{sampler, image.view, VK_IMAGE_LAYOUT_GENERAL};
    const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, binding, 0, 1, type, &info};
    vkUpdateDescriptorSets(app_.device, 1, &write, 0, nullptr);
  }

  void dispatch(VkCommandBuffer commands, const Json& step) {
    const Pipeline& pipeline = pipelines_.at(step["pipeline"]);
    const VkDescriptorSet set = app_.set(pipeline.setLayout);
    for (uint32_t binding = 0; binding < step["bindings"].size(); ++binding) {
      const Json& bound = step["bindings"][binding];
      const VkDescriptorType type = types_.at(step["pipeline"]).at(binding);
      if (bound.is_string() && images_.contains(bound)) {
        writeImage(set, binding, type, images_.at(bound));
      } else {
        app_.write(set, binding, type, {rangeOf(bound)});
      }
    }
    app_.bind(commands, pipeline, set);
    std::vector<uint32_t> constants = wordsOf(step["push"]);
    constants.resize(32);
    vkCmdPushConstants(commands, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 128, constants.data());
    if (step["groups"].is_string()) {
      vkCmdDispatchIndirect(commands, buffers_.at(step["groups"]).handle, 0);
    } else {
      vkCmdDispatch(commands, step["groups"], 1, 1);
    }
  }

  void barrier(VkCommandBuffer commands, const Json& step) const {
    const Json& masks = step["masks"];
    const VkMemoryBarrier2 memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, nullptr, masks[0], masks[1], masks[2], masks[3]};
    VkBufferMemoryBarrier2 buffer{
        VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER_2, nullptr, masks[0], masks[1], masks[2], masks[3]};
    VkDependencyInfo info{
        .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .pMemoryBarriers = &memory, .pBufferMemoryBarriers = &buffer};
    if (step["range"].is_null()) {
      info.memoryBarrierCount = 1;
    } else {
      const VkDescriptorBufferInfo range = rangeOf(step["range"]);
      buffer.buffer = range.buffer;
      buffer.offset = range.offset;
      buffer.size = range.range;
      info.bufferMemoryBarrierCount = 1;
    }
    vkCmdPipelineBarrier2(commands, &info);
  }

  void record(VkCommandBuffer commands, const Json& step) {
    const std::string what = step["do"];
    if (what == "dispatch") return dispatch(commands, step);
    if (what == "barrier") return barrier(commands, step);
    const VkDescriptorBufferInfo range = rangeOf(step.at("range"));
    if (what == "fill") return vkCmdFillBuffer(commands, range.buffer, range.offset, range.range, step["word"]);
    if (what == "upload") {
      const VkBufferImageCopy region{.bufferOffset = range.offset,
                                     .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                     .imageExtent = {step["width"], step["height"], 1}};
      return vkCmdCopyBufferToImage(commands, range.buffer, images_.at(step["to"]).handle, VK_IMAGE_LAYOUT_GENERAL, 1,
                                    &region);
    }
    const VkDescriptorBufferInfo to = rangeOf(step.at("to"));
    const VkBufferCopy region{range.offset, to.offset, range.range};
    vkCmdCopyBuffer(commands, range.buffer, to.buffer, 1, &region);
  }

  /// What it ends with is "wait", "semaphore" or "nothing".
  void submit(const Json& step) {
    const VkCommandBuffer commands = app_.record([&](VkCommandBuffer buffer) {
      for (const Json& command : std::exchange(commands_, {})) record(buffer, command);
    });
    const VkSemaphore awaited = std::exchange(semaphore_, VK_NULL_HANDLE);
    if (step["then"] == "semaphore")
      semaphore_ = app_.make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSubmitInfo info{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            nullptr,
                            awaited != VK_NULL_HANDLE ? 1U : 0U,
                            &awaited,
                            &stage,
                            1,
                            &commands,
                            semaphore_ != VK_NULL_HANDLE ? 1U : 0U,
                            &semaphore_};
    succeed(vkQueueSubmit(app_.queue, 1, &info, VK_NULL_HANDLE));
    if (step["then"] == "wait") succeed(vkQueueWaitIdle(app_.queue));
  }

  Application app_;
  std::map<std::string, Buffer> buffers_;
  std::map<std::string, Image> images_;
  std::map<std::string, Pipeline> pipelines_;
  std::map<std::string, std::vector<VkDescriptorType>> types_;
  /// For the next submission.
  std::vector<Json> commands_;
  VkSemaphore semaphore_ = VK_NULL_HANDLE;
};

}  // namespace
}  // namespace wavelane::driver_test

/// Each argument gets a device of its own.
int main(int count, char** arguments) {
  for (const char* text : std::span(arguments + 1, count - 1)) {
    const auto plan = nlohmann::json::parse(text);
    wavelane::driver_test::Player player(plan["robust"]);
    for (const nlohmann::json& step : plan["steps"]) player.play(step);
  }
}
