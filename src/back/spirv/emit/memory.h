// The emitters of the instructions that touch memory. Each declares an object when it is first used.
#pragma once

#include <map>

#include "back/spirv/emit/declarations.h"
#include "back/spirv/emit/function.h"

namespace wavelane::spirv {

class Variables {
 public:
  explicit Variables(Function& function);

  void emit(const ir::Inst& inst);

 private:
  uint32_t vectorWidth(const ir::Variable& variable) const;
  Id declare(uint32_t index);
  Id pointTo(const ir::Inst& inst, uint32_t component, uint32_t count);

  Function& f_;
  Words ids_;
  bool mayPad_;
};

/// A buffer is declared with its own type, through which go the accesses at fixed offsets. Any other access goes
/// through a view: one more variable at the same binding, which is an array of scalars or of vectors.
class Buffers {
 public:
  explicit Buffers(Function& function);

  void emit(const ir::Inst& inst);
  /// Declares a buffer, though nothing may use it. Gives the variable that reflection should find.
  Id keep(uint32_t resource);
  /// Says which variables share memory.
  void finish();

 private:
  /// Consecutive scalars that one instruction can reach.
  struct Piece {
    Pointer pointer;
    uint32_t count = 1;
  };
  struct Buffer {
    std::optional<DataType> type;
    uint32_t narrowestAccess = 4;  ///< In bytes, and at most a word.
    Id typed = 0;
    Id counter = 0;
    std::map<std::pair<ScalarType, uint32_t>, Id> views;  ///< By their elements' scalars and length.
  };

  spv::StorageClass storageOf(const ResourceInfo& resource) const;
  void markAsBlock(const ResourceInfo& resource, Id block);
  Id declare(uint32_t resource, Id block, size_t members, std::string_view suffix = {});
  Id typed(uint32_t resource);
  Id view(uint32_t resource, ScalarType scalar, uint32_t count);

  std::vector<Piece> typedPieces(const ir::Inst& inst, ir::Type type, uint32_t count);
  std::vector<Piece> viewPieces(const ir::Inst& inst, ScalarType scalar, uint32_t count);
  uint32_t alignmentOf(const ir::Inst& inst) const;
  Id indexInView(const ir::Inst& inst, uint32_t unit, uint32_t plus);

  Words load(const std::vector<Piece>& pieces, ir::Type as);
  void store(const std::vector<Piece>& pieces, const Words& values, ir::Type type);
  Words emitLoad(const ir::Inst& inst);
  Words loadPartsOfWords(const ir::Inst& inst);
  void emitStore(const ir::Inst& inst);
  void emitAtomic(const ir::Inst& inst);
  void exchangeHalf(const ir::Inst& inst);
  Id emitSize(const ir::Inst& inst);
  Id emitCount(const ir::Inst& inst);

  Function& f_;
  std::vector<Buffer> buffers_;
  std::map<Id, Id> blockPointers_;  ///< The type that points to one block of each variable.
};

/// Vulkan has no compare-exchange of 16 bits, so this is one of the word at `pointer`. `which` half is 0 or 1.
void exchangeHalfOfWord(Function& function, const ir::Inst& inst, Id pointer, Id which);

void emitAccessByAddress(Function& function, const ir::Inst& inst);

class Images {
 public:
  explicit Images(Function& function);

  void emit(const ir::Inst& inst);
  /// Declares a texture or a sampler, though nothing may use it.
  void keep(uint32_t resource);

 private:
  struct Image {
    bool hasAtomics = false;
    bool isRead = false;
    ImageType type;
    Id held = 0;  ///< What its variable holds: `type`, or for a combined image sampler that with a sampler.
    Id variable = 0;
  };

  const Image& declare(uint32_t resource);
  Id pointTo(uint32_t resource, const ir::Value* index);
  Id loadHeld(uint32_t resource, const ir::Value* index);
  Id load(uint32_t resource, const ir::Value* index);
  Id sampledImage(const ir::Inst& inst, const ImageType& type);
  Id position(const ir::Inst& inst, const ImageType& type);
  void defineTexel(const ir::Inst& inst, Id texel, const ImageType& type);

  void emitLoad(const ir::Inst& inst, const ImageType& type);
  void emitStore(const ir::Inst& inst, const ImageType& type);
  void emitAtomic(const ir::Inst& inst, const ImageType& type);
  void emitSize(const ir::Inst& inst, const ImageType& type);
  void emitSample(const ir::Inst& inst, const ImageType& type);
  Words samplingOperands(const ir::Inst& inst, const ImageType& type);

  Function& f_;
  std::vector<Image> images_;
};

}  // namespace wavelane::spirv
