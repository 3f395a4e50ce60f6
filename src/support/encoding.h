#pragma once

#include <string>

namespace wavelane {

/// A text file's bytes without their byte-order mark. UTF-16 becomes UTF-8, and any other encoding stays as it is.
std::string decodeText(std::string bytes);

}  // namespace wavelane
