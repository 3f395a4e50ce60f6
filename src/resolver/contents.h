// What a resource holds, in host memory: from a request's numbers and files, and to and from a device.
#pragma once

#include <variant>

#include "resolver/request.h"
#include "resolver/table.h"

namespace wavelane::resolver {

/// A texture or a typed buffer is an Image, and any other buffer a Table. Without its bytes, it is a *form*.
using Contents = std::variant<Table, io::Image>;

io::Bytes& bytesOf(Contents& contents);
size_t elementBytes(const Contents& form);
Table tableOf(Contents contents);

/// The source's array, or that in its file, whose columns `fields` may choose as in io/array.h.
io::Array arrayIn(const Source& source, std::span<const std::string> fields = {});
/// The form is the fallback for what the source does not say. Its image may lack a format, and a size.
Contents load(const Source& source, const Contents& form);
/// What a source's file holds that `load` does not take, in words for a message; usually nothing.
std::string leftOutOf(const Source& source, const Contents& form);
/// The bytes of a file of the type that the path names.
io::Bytes encode(const std::string& path, const Contents& contents);

}  // namespace wavelane::resolver
