// The checked program. Every expression has its type, every conversion is explicit, and templates are instantiated.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "front/hlsl/dialect.h"
#include "front/hlsl/failure.h"
#include "front/hlsl/tree/types.h"

namespace wavelane::hlsl {

struct Function;
struct Intrinsic;
struct Variable;

struct Expr {
  enum class Kind : uint8_t {
    Literal,      ///< `bits`
    String,       ///< `text`
    Variable,     ///< `variable`, which may be a method's `this`
    Field,        ///< Number `bits` of the operand's
    BitField,     ///< Number `bits` in the operand, which is a Field
    Swizzle,      ///< `picks`, counted along the rows
    Index,        ///< Of an array, matrix or vector: base, index
    Element,      ///< Of a buffer or texture: resource, coordinates, and perhaps the mip or sample
    Contents,     ///< Of a ConstantBuffer
    Pointee,      ///< What a vk::BufferPointer points to
    Level,        ///< `t.mips` and `t.mips[m]`, or the same with `sample`: on the way to an Element
    HeapEntry,    ///< heap, index; until it is converted, its type is not yet a resource's
    Convert,      ///< To `type`
    Construct,    ///< From the operands' scalars
    Negate,       ///< `-`
    Not,          ///< `!` and `~`
    Binary,       ///< `op`, on two operands of one type
    Conditional,  ///< condition, two alternatives
    Assign,       ///< target, value
    Update,       ///< target `op`= value, in the value's type
    PostUpdate,   ///< The same, giving the old value
    Comma,        ///< The second operand's value
    Call,         ///< `function`; the object comes first
    Intrinsic,    ///< `intrinsic`; the object comes first
    Output,       ///< An intrinsic's `out` argument, which converts from `type` to the operand
  };

  Kind kind = Kind::Literal;
  Operator op = Operator::Add;
  bool choosesLiterals = false;  ///< A Conditional that, like a literal, takes the type that its use needs.
  bool isTarget = false;         ///< It is assigned to, so that an Assign or an Update must give its target.
  bool mustFit = false;          ///< An Index whose subscript is a constant, which must be in range if it is reached.
  uint16_t depth = 0;
  Location location;  ///< Of the token that messages and findings point at, such as an operator.
  Location first;     ///< Of its first and last tokens.
  Location last;
  const Type* type = nullptr;
  std::vector<Expr*> operands;
  uint64_t bits = 0;
  std::array<uint8_t, 4> picks{};
  union {
    Variable* variable = nullptr;
    Function* function;
    const Intrinsic* intrinsic;
    const Name* text;
  };

  Span span() const { return {location, first, last}; }
};

using Exprs = std::vector<Expr*>;

struct Stmt {
  enum class Kind : uint8_t { Block, Expression, Declare, If, Loop, Switch, Section, Break, Continue, Return, Discard };

  Kind kind = Kind::Block;
  ir::Hint hint = ir::Hint::None;
  bool testsFirst = true;     ///< A Loop that is not `do`.
  bool continued = false;     ///< A Loop with a `continue`.
  bool isDefault = false;     ///< A Section, or a Switch that has such a one.
  bool fallsThrough = false;  ///< A Section that runs on into the next, where the dialect forbids that.
  Location location;
  Expr* expr = nullptr;  ///< The value, condition or selector.
  Expr* step = nullptr;
  Expr* mostTurns = nullptr;     ///< Of a Loop with `[unroll(n)]`.
  Variable* variable = nullptr;  ///< That of a Declare, or one that a Loop's condition declares.
  /// A Block's or Section's statements, an If's one or two arms, a Loop's body, or a Switch's sections.
  std::vector<Stmt*> children;
  std::vector<uint64_t> labels;
};

/// Where the source puts a resource or a constant.
struct Placement {
  std::map<char, uint32_t> slots;  ///< By class of register: a struct may hold resources of several.
  std::optional<uint32_t> space;
  std::optional<uint32_t> offset;  ///< From `packoffset` or `register(c)`.

  // From `[[vk::...]]`.
  std::optional<uint32_t> vulkanBinding;
  std::optional<uint32_t> vulkanSet;
  std::optional<uint32_t> vulkanCounterBinding;
  Format format{};
  bool pushConstant = false;
  bool combined = false;
  std::string_view unsupported;  ///< An attribute for which any use of it is refused.
};

struct ConstantBuffer {
  std::string name;
  Location location;
  Placement placement;
  size_t position = 0;  ///< How many of the program's uniforms come before it.
  bool isTextureBuffer = false;
};

struct Variable {
  enum class Storage : uint8_t { Local, Static, StaticLocal, GroupShared, Uniform };

  Name* name = nullptr;
  const Type* type = nullptr;
  Location location;
  Storage storage = Storage::Local;
  bool isConst = false;
  bool isSpelledOut = false;  ///< A `const` whose initialiser is a constant expression.
  bool precise = false;
  bool assigned = false;               ///< After its initialisation.
  Expr* initializer = nullptr;         ///< Or a parameter's default.
  std::optional<uint32_t> constantId;  ///< Of a specialisation constant.
  Name* text = nullptr;                ///< The literal that a `string` stands for.

  // Static members.
  bool awaitsDefinition = false;           ///< It is `const`, and has had no value yet.
  std::shared_ptr<const Failure> failure;  ///< In a template, an initialiser's error counts only if the member is used.

  // Parameters.
  bool in = true;
  bool out = false;
  bool byReference = false;  ///< `this`, or the target of an atomic.
  bool groupShared = false;
  bool uniform = false;
  Token semantic;

  // Uniforms.
  const ConstantBuffer* buffer = nullptr;
  Placement placement;
  std::optional<Sampler> sampler;
};

struct Function {
  std::string name;
  const Name* shortName = nullptr;  ///< Without its struct or namespace.
  Location location;
  const Type* result = nullptr;
  Variable* self = nullptr;  ///< Of a method that is not static.
  std::vector<Variable*> parameters;
  Stmt* body = nullptr;
  uint32_t returns = 0;
  Location openEnd;  ///< Its last brace, if it has a result and may get there.
  bool precise = false;
  bool isConst = false;
  bool hasEffects = false;  ///< It may write to a global or a resource.
  std::optional<Failure> unsupported;

  std::optional<Size3> groupSize;
  Location groupSizeLocation;
  std::optional<Failure> groupSizeError;  ///< FXC reads the attribute only on the entry point.
  uint32_t waveSize = 0;
  bool otherStage = false;  ///< It has a group size, but is a mesh or amplification shader.

  // A body that is still to be parsed.
  const Token* pending = nullptr;
  Scope* scope = nullptr;
  bool instantiated = false;  ///< From a template, so parsed only if it is called.
  Location firstCall;

  bool isAbstract() const { return self != nullptr && self->type->isInterface && body == nullptr; }
};

struct EntryPoint {
  std::string name;
  Function* function = nullptr;
  /// From `CompileShader`, for its `uniform` parameters.
  std::optional<Exprs> arguments;
  bool unspecialized = false;  ///< Its specialisation constants are left for a Vulkan application to set.
};

struct Program {
  Dialect dialect;
  Types types;
  std::vector<Variable*> uniforms;
  std::vector<const Variable*> statics;  ///< The global ones with an initialiser.
  /// So many must be initialised in order, used or not, as the last one's initialiser has a side effect.
  size_t orderedStatics = 0;
  std::vector<Function*> shaders;  ///< Those with a group size.
  std::vector<EntryPoint> passes;
  std::vector<std::string> keywords;  ///< Unity's. One that is not also a macro is `false`.
  std::vector<TechniqueInfo> techniques;
  std::vector<std::string> specializationNames;
  /// The specialisation constants that a constant expression has read, as for the size of an array.
  std::set<const Variable*> fixedConstants;

  std::deque<Expr> exprs;
  std::deque<Stmt> stmts;
  std::deque<Variable> variables;
  std::deque<Function> functions;
  std::deque<ConstantBuffer> buffers;
};

}  // namespace wavelane::hlsl
