#include "differential/shader.h"

#include <algorithm>
#include <sstream>

namespace wavelane::differential {
namespace {

std::string indent(const std::string& code, size_t margin) {
  std::istringstream lines(code);
  std::string text;
  size_t depth = 0;
  for (std::string line; std::getline(lines, line);) {
    line.erase(0, line.find_first_not_of(' '));
    if (line.starts_with('}')) --depth;
    if (!line.empty()) text += std::string(margin + 2 * depth, ' ') + line + '\n';
    if (line.ends_with('{')) ++depth;
  }
  return text;
}

}  // namespace

std::string Node::render() const {
  std::string result;
  auto child = children.begin();
  for (char letter : text) {
    if (letter == '@') {
      result += (child++)->render();
    } else {
      result += letter;
    }
  }
  return result;
}

std::vector<Resource> Shader::usedResources() const {
  const std::string text = code.render() + settings;
  std::vector<Resource> used;
  std::ranges::copy_if(resources, std::back_inserter(used),
                       [&](const Resource& r) { return text.find(r.name) != std::string::npos; });
  return used;
}

std::string Shader::source() const {
  std::string text;
  for (const Resource& resource : usedResources()) text += resource.declaration + '\n';
  return indent(text + code.render(), 0);
}

std::string Shader::job(const std::string& shaderFile) const {
  std::string list;
  for (const Resource& resource : usedResources()) {
    for (uint32_t i = 0; i < std::max(resource.arraySize, 1U); ++i) {
      const std::string element = resource.arraySize != 0 ? "[" + std::to_string(i) + "]" : "";
      list += "  " + resource.name + element + ": " + resource.contents + '\n';
    }
  }
  const std::string shader = shaderFile.empty() ? "source: |\n" + indent(source(), 2) : "shader: " + shaderFile + '\n';
  return shader + (list.empty() ? "" : "resources:\n" + list) + settings;
}

}  // namespace wavelane::differential
