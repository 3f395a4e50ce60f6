#include "front/hlsl/preprocess/preprocessed_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "front/hlsl/dialect.h"
#include "front/hlsl/preprocess/preprocessor.h"
#include "support/encoding.h"
#include "support/refuse.h"

namespace wavelane::hlsl {
namespace {

/// Beyond so many, a `#line` is shorter than the empty lines.
constexpr uint32_t kMaxEmptyLines = 8;

/// Whether the two could be read as one token, with nothing between them.
bool couldJoin(const Token& first, const Token& second) {
  const auto standsAlone = [](const Token& token) { return token.text().find_first_of("()[]{},;") == 0; };
  if (standsAlone(first) || standsAlone(second)) return false;
  const bool firstIsSign = first.kind == Token::Kind::Punctuator;
  const bool secondIsSign = second.kind == Token::Kind::Punctuator;
  return firstIsSign == secondIsSign || (first.kind == Token::Kind::Number && second.is("."));
}

std::string inQuotes(std::string_view path) {
  std::string text = "\"";
  for (const char letter : path) {
    if (letter == '\n') refuse("#line cannot name a path that has a line break");
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter;
  }
  return text + '"';
}

std::string print(const Tokens& tokens, const SourceMap& sources, bool rowMajor) {
  std::string text;
  Position at;
  for (size_t index = 0; !tokens[index].isEnd(); ++index) {
    const Token& token = tokens[index];
    const Position position = sources.position(token.location);
    const bool changesOrder = token.rowMajor != rowMajor;
    const bool isNear =
        position.name == at.name && position.line >= at.line && position.line <= at.line + kMaxEmptyLines;
    if (index == 0 || changesOrder || !isNear) {
      if (index != 0) text += '\n';
      if (changesOrder) text += fmt::format("#pragma pack_matrix({}_major)\n", token.rowMajor ? "row" : "column");
      text += fmt::format("#line {} {}\n", position.line, inQuotes(position.name));
    } else {
      text.append(position.line - at.line, '\n');
    }
    if (text.ends_with('\n')) {
      text.append(std::max(position.column, 1U) - 1, ' ');
    } else if (!tokens[index - 1].halfShift && (token.followsSpace || couldJoin(tokens[index - 1], token))) {
      text += ' ';
    }
    text += token.text();
    at = position;
    rowMajor = token.rowMajor;
  }
  return text + '\n';
}

}  // namespace

PreprocessedText preprocessToText(const std::string& name, std::string text, const CompileOptions& options) {
  const Dialect dialect = chooseDialect(name, options);
  SourceMap sources;
  Names names;
  Diagnostics diagnostics(sources);
  Pasting pasting{.expands = dialect.fxc || options.legacyMacroExpansion};
  const Tokens tokens = preprocess(sources.addFile(name, decodeText(std::move(text))), dialect.predefinedMacros(),
                                   options, pasting, sources, names, diagnostics);
  diagnostics.throwIfErrors();
  PreprocessedText result{print(tokens, sources, options.rowMajor), {name}, diagnostics.all()};
  for (const SourceFile& file : sources.files()) {
    if (file.includedFrom) result.dependencies.push_back(file.name);
  }
  return result;
}

}  // namespace wavelane::hlsl
