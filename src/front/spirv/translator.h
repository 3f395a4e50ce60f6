// Turns one entry point into the IR, inlining every call. Its parts are in a file for each subject.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <unordered_set>

#include "front/places.h"
#include "front/spirv/binary.h"
#include "front/vectors.h"
#include "ir/builder.h"
#include "wavelane/compile_options.h"

namespace wavelane::spirv_reader {

namespace vectors = front::vectors;

struct Type {
  Id id = 0;
  Instruction declaration;
  ScalarType scalar = ScalarType::UInt32;
  uint32_t length = 0;             ///< Of a vector, a matrix or an array.
  std::vector<const Type*> parts;  ///< The members, or the one element, pointee or image.
  std::vector<uint64_t> starts;    ///< Of each member among the scalars.
  uint64_t scalars = 0;
  uint64_t nodes = 1;
  bool isData = true;  ///< It holds no pointer, image or sampler.

  bool is(spv::Op op) const { return declaration.op == op; }
  bool isArray() const { return is(spv::OpTypeArray) || is(spv::OpTypeRuntimeArray); }
  const Type& part(size_t i = 0) const { return *parts.at(is(spv::OpTypeStruct) ? i : 0); }
};

/// What an id stands for: data, a pointer, or an image or a sampler.
struct Object {
  /// What the next index of an access chain picks.
  enum class Next : uint8_t { Part, Resource, SoleMember, Element };
  struct Handle {
    uint32_t resource = 0;
    ir::Value* slot = nullptr;
  };

  const Type* type = nullptr;  ///< For a pointer, what it points to.
  ir::Values scalars;          ///< For a pointer to a texel, the coordinates.
  front::Place place;
  Next next = Next::Part;
  bool structured = false;  ///< The block's one array is a structured buffer's elements.
  Handle image;
  Handle sampler;
};

class Translator {
 public:
  Translator(const Binary& binary, const CompileOptions& options) : binary_(binary), options_(options) {}

  ir::Kernel run(const EntryPoint& entryPoint) &&;

 private:
  using Value = ir::Value;
  using Values = ir::Values;

  struct Exit {
    ir::Inst* construct = nullptr;
    bool taken = false;
  };
  /// Of one inlined call.
  struct Frame {
    const Function* function = nullptr;
    const Type* result = nullptr;  ///< Null for the entry point.
    ir::Inst* body = nullptr;
    std::unordered_set<Id> path;         ///< The blocks that lead to the one at hand.
    std::unordered_map<Id, Exit> exits;  ///< The labels that leave an open construct.
    std::unordered_map<Id, front::Place> phis;
  };
  /// What an instruction's optional image operands say.
  struct ImageOperands {
    Value* level = nullptr;
    Values gradients[2];
    Values offset;
    bool fourOffsets = false;
  };

  // translator.cpp
  [[noreturn]] void fail(const std::string& message) const { binary_.fail(b_.location, message); }
  [[noreturn]] void unsupported(const std::string& what) const { fail(what + " is not supported"); }
  [[noreturn]] void invalid(const std::string& why) const { binary_.invalid(why, b_.location); }
  void begin(const Instruction& inst);
  void translate(const Instruction& inst);
  void markNonUniform(Object& chosen);
  const Type& typeOf(Id id) const { return types_.at(id); }
  ir::Type scalarType(const Instruction& inst) const { return ir::typeOf(typeOf(inst.type).scalar); }
  const Object& object(Id id);
  const Values& data(Id id);
  Value* scalar(Id id) { return data(id).at(0); }
  uint32_t number(Id id);
  void define(const Instruction& inst, Values scalars);
  Value* resize(Value* value, ir::Type type, bool isSigned);
  Values zeros(const Type& type);
  /// Calls `function` with each component of the first operand, and of the others, where a scalar serves for all.
  template <class Function, class... Rest>
  Values each(Function&& function, const Values& first, const Rest&... rest) {
    Values results;
    for (size_t i = 0; i < first.size(); ++i) results.push_back(function(first[i], rest[rest.size() == 1 ? 0 : i]...));
    return results;
  }

  // declarations.cpp
  bool declare(const Instruction& inst);
  void declareType(const Instruction& inst);
  void declareConstant(const Instruction& inst);
  void findGroupSize(const EntryPoint& entryPoint);
  const DataType& layoutOf(const Type& type);
  DataType describe(const Type& type, bool laidOut, Id owner = 0, uint32_t member = 0) const;
  void describeParts(DataType& result, const Type& type, bool laidOut, Id owner, uint32_t member) const;
  void declareVariable(const Instruction& inst);
  Values builtIn(uint32_t which);

  // resources.cpp
  void declareResource(const Instruction& inst);
  void describeBuffer(ResourceInfo& info, Object& pointer, const Type& block, uint32_t storage);
  void describeImage(ResourceInfo& info, const Type& image) const;
  std::vector<std::pair<uint32_t, uint32_t>> counters() const;

  // control.cpp
  void call(const Instruction& inst);
  const Block& blockAt(Id label) const;
  const Values& dataOfType(Id id, const Type* type);
  void follow(Id label, bool intoLoop = false);
  void jump(const Block& from, Id to);
  void passPhis(const Block& from, Id to);
  const front::Place& phiVariable(const Instruction& phi);
  bool leavingBy(Id label, ir::Inst* construct, const std::function<void()>& body);
  Id loop(const Block& header);
  Id terminate(const Block& block);
  void returnFrom(const Instruction& inst);
  Id selection(const Block& block);
  Id dispatch(const Block& block);
  std::vector<std::vector<Id>> chainsOfCases(const std::vector<Id>& cases);
  Id after(Id merge, bool reached);

  // memory.cpp
  bool memory(const Instruction& inst);
  Object step(Object pointer, Value* index);
  std::vector<front::Place> placesOf(const Object& pointer);
  Values load(const Object& pointer);
  void store(const Object& pointer, std::span<Value* const> values);
  void requireWritable(const Object& pointer) const;
  void noteConstantsUsed(const Object& pointer, const Value* member);
  Value* arrayLength(const Object& pointer, uint32_t member);
  bool atomic(const Instruction& inst);
  ir::Scope scopeOf(Id id);
  void controlBarrier(const Instruction& inst);
  void memoryBarrier(const Instruction& inst);

  // composites.cpp
  bool composite(const Instruction& inst);
  bool matrix(const Instruction& inst);

  // arithmetic.cpp
  bool unary(const Instruction& inst);
  bool binary(const Instruction& inst);
  bool bitField(const Instruction& inst);
  bool extended(const Instruction& inst);
  Values bitcast(const Values& from, ir::Type to);
  Value* integerDot(const Instruction& inst);

  // glsl.cpp
  void glsl(const Instruction& inst);
  std::optional<Values> geometry(const Instruction& inst);
  std::optional<Values> packing(const Instruction& inst);
  Values splitFloats(const Instruction& inst);

  // images.cpp
  bool image(const Instruction& inst);
  ImageOperands imageOperands(const Instruction& inst, size_t first);
  Values texelAddress(const Object& image, const Values& coordinates, const Values& offset = {});
  ir::Inst* accessImage(ir::Op op, const Object& image, Values operands, size_t results, ir::Type type);
  Values fromTexel(const Instruction& inst, Values texel);
  Values sample(const Instruction& inst);
  Values measure(const Instruction& inst);
  void write(const Instruction& inst);
  Value* convertChannel(Value* value, ir::Type to, bool isSigned);

  // subgroups.cpp
  bool subgroup(const Instruction& inst);
  Value* searchBallot(const Instruction& inst, Value* lane);
  Value* combineLanes(const Instruction& inst, Value* value, ir::Combine combine, ir::Op op);
  Values lanesBelow(Value* lane);

  const Binary& binary_;
  const CompileOptions& options_;
  ir::Kernel kernel_;
  ir::Builder b_{kernel_};
  front::Places places_{b_};
  ir::Region prologue_;
  bool initialisesGroupMemory_ = false;

  std::unordered_map<Id, Type> types_;
  std::unordered_map<Id, Object> objects_;
  std::unordered_map<Id, const Instruction*> unusedVariables_;
  std::unordered_map<Id, DataType> layouts_;
  std::deque<DataType> bufferLayouts_;
  std::map<Id, uint32_t> resources_;
  std::set<uint32_t> readOnly_;  ///< The buffers that are declared so.
  std::vector<std::string> specializable_;
  Frame frame_;
  uint32_t depth_ = 0;
  uint64_t work_ = 0;
};

/// The most scalars in one value, or in a variable that is not a buffer.
inline constexpr uint64_t kMaxScalars = 65536;

/// SPIR-V lets a value be used wherever its definition dominates. Those that leave their region go through variables.
void repairScopes(ir::Kernel& kernel);

/// Makes one resource of the variables that view one buffer, and of a buffer and its counter, which come in pairs.
void mergeResources(ir::Kernel& kernel, const std::vector<std::pair<uint32_t, uint32_t>>& counters,
                    const std::set<uint32_t>& readOnly);

}  // namespace wavelane::spirv_reader
