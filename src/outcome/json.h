#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "outcome/outcome.h"

namespace wavelane {

using Json = nlohmann::ordered_json;

Json jsonOf(const Diagnostic& diagnostic);
Json jsonOf(const std::vector<Diagnostic>& diagnostics);
Json jsonOf(const Finding& finding);
Json jsonOf(const Outcome& outcome);

/// Ends in a line break. Source lines need not be UTF-8, so U+FFFD stands for whatever is not.
std::string dump(const Json& json);
/// With U+FFFD in the same way.
std::string asUtf8(const std::string& text);

}  // namespace wavelane
