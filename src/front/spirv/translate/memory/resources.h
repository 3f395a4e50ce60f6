#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "front/spirv/translate/memory/memory_model.h"

namespace wavelane::spirv_reader {

/// The operands of an OpTypeImage.
struct ImageType {
  /// Of an image, or of a sampled image.
  explicit ImageType(const Type& type);

  uint32_t dim;
  bool layered;
  bool multisampled;
  bool storage;
  uint32_t format;

  bool isCube() const { return dim == spv::DimCube; }
  /// How many coordinates there are, without the layer. A cube's third is its direction's, or its face.
  size_t dimensions() const;
};

/// Descriptors as Direct3D's kinds of resource. A resource is writable only if the entry point writes it.
class Resources {
 public:
  Resources(Context& context, const Types& types, Objects& objects, MemoryModel& memory)
      : c_(context), types_(types), objects_(objects), memory_(memory) {}

  /// Whether an OpVariable is a resource.
  bool includes(const Instruction& variable) const;
  void declare(const Instruction& variable);

  /// SignExtend and ZeroExtend say what an image's texels are, whatever its type says.
  void setSignedness(const Object& image, bool isSigned);
  /// Emits an operation on an image. Its indices, and the sampler's, go before `operands`.
  ir::Inst* accessImage(ir::Op op, const Object& image, Values operands, const std::vector<ir::Type>& results);

  /// In the IR a sampler either compares or does not. A variable that is used in both ways, such as an array of all an
  /// application's samplers, becomes two resources. This gives the one for a use.
  uint32_t samplerFor(uint32_t declared, bool compares);

  /// Each buffer that has a counter, and the counter.
  std::vector<std::pair<uint32_t, uint32_t>> counters() const;
  /// The buffers that are declared so.
  const std::set<uint32_t>& readOnly() const { return readOnly_; }
  const std::set<uint32_t>& storageImages() const { return storageImages_; }

 private:
  ResourceInfo& resourceOf(const Object::Handle& handle);
  void describeBuffer(ResourceInfo& info, Object& pointer, const Type& block, uint32_t storage);
  void describeImage(ResourceInfo& info, const Type& image) const;

  Context& c_;
  const Types& types_;
  Objects& objects_;
  MemoryModel& memory_;
  std::map<Id, uint32_t> indices_;  ///< Of each variable among the kernel's resources.
  std::deque<DataType> layouts_;    ///< Places refer to them.
  std::set<uint32_t> readOnly_;
  std::set<uint32_t> storageImages_;
  std::map<uint32_t, bool> signedness_;
  std::map<std::pair<uint32_t, bool>, uint32_t> samplers_;  ///< What samplerFor has given.
};

}  // namespace wavelane::spirv_reader
