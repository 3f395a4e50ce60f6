#include "front/spirv/binary/lines.h"

#include <fmt/format.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <unordered_map>
#include <utility>

namespace wavelane::spirv_reader {
namespace {

/// A file whose text the module lacks is made of blank lines, up to this many over all files.
constexpr size_t kMaxBlankLines = size_t{1} << 22;

struct Line {
  Id file = 0;
  uint32_t number = 0;
};

struct File {
  std::string text;
  uint32_t lastLine = 0;
  const SourceFile* source = nullptr;
};

class Locator {
 public:
  /// The line that holds for the instruction.
  Line read(const Instruction& inst) {
    switch (inst.op) {
      case spv::OpString: strings_[inst.result] = inst.string(0); break;
      case spv::OpConstant: numbers_[inst.result] = inst[0]; break;
      case spv::OpSource:
        latest_ = inst[2];
        files_[latest_].text = inst.string(3);
        break;
      case spv::OpSourceContinued: files_[latest_].text += inst.string(0); break;
      case spv::OpLine: set(inst[0], inst[1]); break;
      case spv::OpNoLine:
      case spv::OpFunctionEnd: current_ = {}; break;
      case spv::OpExtInstImport:
        if (inst.string(0) == "NonSemantic.Shader.DebugInfo.100") debugInfo_ = inst.result;
        break;
      case spv::OpExtInst:
        if (inst[0] == debugInfo_) readDebugInfo(inst);
        break;
      default: break;
    }
    return current_;
  }

  Location locationOf(Line line, SourceMap& sources) {
    if (line.number == 0) return {};
    File& file = files_[line.file];
    if (file.source == nullptr) file.source = &sources.addFile(strings_[line.file], textOf(file));
    if (line.number > file.source->lineStarts.size()) return {};
    const size_t start = file.source->lineStarts[line.number - 1];
    return file.source->start + std::min(file.source->text.find_first_not_of(" \t", start), file.source->text.size());
  }

 private:
  void set(Id file, uint32_t number) {
    current_ = {file, number};
    files_[file].lastLine = std::max(files_[file].lastLine, number);
  }

  void readDebugInfo(const Instruction& inst) {
    switch (inst[1]) {
      case NonSemanticShaderDebugInfo100DebugSource:
        latest_ = inst[2];
        sourceFiles_[inst.result] = latest_;
        if (inst.size() > 3) files_[latest_].text = std::move(strings_[inst[3]]);
        break;
      case NonSemanticShaderDebugInfo100DebugSourceContinued:
        files_[latest_].text += std::exchange(strings_[inst[2]], {});
        break;
      case NonSemanticShaderDebugInfo100DebugLine: set(sourceFiles_[inst[2]], numbers_[inst[3]]); break;
      case NonSemanticShaderDebugInfo100DebugNoLine: current_ = {}; break;
      default: break;
    }
  }

  std::string textOf(File& file) {
    if (file.text.empty()) {
      const size_t count = std::min<size_t>(file.lastLine, blankLinesLeft_);
      blankLinesLeft_ -= count;
      return std::string(count, '\n');
    }
    // For SPIR-V 1.0, glslang lists its options before the text.
    constexpr std::string_view kRestart = "#line 1\n";
    const size_t restart = file.text.starts_with("// OpModuleProcessed") ? file.text.find(kRestart) : std::string::npos;
    return restart != std::string::npos ? file.text.substr(restart + kRestart.size()) : std::move(file.text);
  }

  std::unordered_map<Id, std::string> strings_;
  std::unordered_map<Id, uint32_t> numbers_;
  std::unordered_map<Id, Id> sourceFiles_;
  std::unordered_map<Id, File> files_;  ///< By the id of the name.
  Id latest_ = 0;
  Id debugInfo_ = 0;
  Line current_;
  size_t blankLinesLeft_ = kMaxBlankLines;
};

/// Enough of each instruction to find it in a disassembly, which has it on the same line.
std::string listingOf(const std::vector<Instruction>& all) {
  std::string text;
  for (const Instruction& inst : all) {
    if (inst.result != 0) text.append("%").append(fmt::format_int(inst.result).c_str()).append(" = ");
    text += inst.name();
    const bool startsWithId = inst.op == spv::OpLoad || inst.op == spv::OpStore || inst.op == spv::OpImageWrite ||
                              inst.op == spv::OpBranchConditional || inst.op == spv::OpSwitch;
    if (startsWithId) text.append(" %").append(fmt::format_int(inst[0]).c_str());
    if (startsWithId && inst.size() > 1) text += " ...";
    text += '\n';
  }
  return text;
}

}  // namespace

void locate(std::vector<Instruction>& all, SourceMap& sources, const std::string& moduleName) {
  Locator locator;
  std::vector<Line> lines;
  for (const Instruction& inst : all) lines.push_back(locator.read(inst));
  if (std::ranges::any_of(lines, &Line::number)) {
    for (size_t i = 0; i < all.size(); ++i) all[i].location = locator.locationOf(lines[i], sources);
    return;
  }
  const SourceFile& listing = sources.addFile(moduleName, listingOf(all));
  for (size_t i = 0; i < all.size(); ++i) all[i].location = listing.start + listing.lineStarts[i];
}

}  // namespace wavelane::spirv_reader
