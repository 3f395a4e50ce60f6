// Elements and values as the shader's author would write them.
#pragma once

#include <string>
#include <vector>

#include "back/interp/report/log.h"
#include "ir/ir.h"

namespace wavelane::interp {

/// "tile[2][5]" for an element of "tile[][]". The first index may be out of range, or negative.
std::string nameElement(const ir::Variable& variable, int32_t element);
/// What an access reads or writes, such as "lights[3].colour.xy", "gOutput[3, 4]" or "bytes[byte 12]".
std::string nameElement(const ir::Kernel& kernel, const ir::Inst& inst, const Address& address);
/// Its variable or resource, without indices.
std::string nameObject(const ir::Kernel& kernel, const ir::Inst& inst);
std::string nameObject(const ir::Variable& variable);
/// One of the values that an access moves.
std::string formatValue(const ir::Kernel& kernel, const ir::Inst& inst, const Address& address, uint64_t bits);

/// The indices in an access's element name.
std::vector<uint32_t> indicesOf(const ir::Kernel& kernel, const ir::Inst& inst, const Address& address);

struct Watch {
  std::string name;  ///< Without its indices.
  std::vector<uint32_t> indices;

  bool names(const ir::Kernel& kernel, const ir::Inst& inst) const;
};

/// Throws InputError.
Watch parseWatch(const std::string& text);

/// Whether a trace lists the instruction.
bool isTraced(const ir::Kernel& kernel, const ir::Inst& inst);

}  // namespace wavelane::interp
