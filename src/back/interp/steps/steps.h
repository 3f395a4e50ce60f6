// The handlers that the decoder chooses from, by subject.
#pragma once

#include "back/interp/machine/vectorised.h"
#include "back/interp/program/program.h"

namespace wavelane::interp {

// arithmetic.cpp
ScalarMeaning scalarMeaning(ir::Op op, ir::Type to, ir::Type from);
/// Takes the value so far, the operand, and a CompareExchange's comparand.
ScalarMeaning combineMeaning(ir::Combine combine, ir::Type type);
Handler arithmeticHandler(const ir::Inst& inst);
/// These follow an instruction's own step, and look at its result.
const Step* markNans(Strand& strand, const Step* step);
Handler indexCheckHandler();
Handler divisorCheckHandler();

// halves.cpp
/// Null for arithmetic that it does not serve.
Handler halfHandler(const ir::Inst& inst);

// control.cpp. A step that leaves no lane active jumps.
const Step* clearMask(Strand& strand, const Step* step);
/// The lanes whose condition is not `keep` join the step's mask.
Handler splitHandler(bool keep);
const Step* leave(Strand& strand, const Step* step);
const Step* resume(Strand& strand, const Step* step);
Handler repeatHandler(bool mayWait);
const Step* barrier(Strand& strand, const Step* step);
const Step* finish(Strand& strand, const Step* step);

// private.cpp
enum class Move : uint8_t {
  Replace,  ///< No other lane needs the target.
  Open,     ///< To a variable that held nothing. The active lanes become its only owners.
  Assign,   ///< To a variable.
  Merge,    ///< To a construct's result, which the lanes in the step's mask have set.
};
/// `consumes` says that the source is not used again.
Handler moveHandler(Move move, bool consumes);
/// The active lanes become the only owners of variable `in[0]`.
Handler openHandler();
Handler privateHandler(ir::Op op);

// group_memory.cpp: groupshared and constant variables.
Handler groupMemoryHandler(ir::Op op);

// resources.cpp
Handler resourceHandler(const Site& site);

// addresses.cpp
/// The site's two results are the window and the offset of an access to device memory.
Handler locatorHandler();

// resource_arrays.cpp
/// For a Hint::ResourceIndex.
const Step* checkResourceIndex(Strand& strand, const Step* step);

// waves.cpp
const Step* waveOperation(Strand& strand, const Step* step);

// matrix_product.cpp
Handler matrixProductHandler(ir::Type type);

// observe.cpp
const Step* printMessage(Strand& strand, const Step* step);
/// Lists the instruction for `watch` and `trace`.
const Step* observe(Strand& strand, const Step* step);

}  // namespace wavelane::interp
