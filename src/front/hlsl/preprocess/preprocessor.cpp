#include "front/hlsl/preprocess/preprocessor.h"

#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>

#include "front/hlsl/bounds.h"
#include "front/hlsl/preprocess/condition.h"
#include "front/hlsl/preprocess/includes.h"
#include "front/hlsl/preprocess/lexer.h"
#include "front/hlsl/preprocess/macros.h"
#include "front/hlsl/preprocess/unity.h"
#include "support/diagnostic_kinds.h"
#include "support/encoding.h"
#include "support/refuse.h"
#include "support/text.h"

namespace wavelane::hlsl {
namespace {

class Preprocessor {
 public:
  Preprocessor(const CompileOptions& options, Pasting& pasting, SourceMap& sources, Names& names,
               Diagnostics& diagnostics)
      : finder_(options),
        sources_(sources),
        names_(names),
        diagnostics_(diagnostics),
        macros_(pasting, sources, names, diagnostics, [this] { return nextInFile(); }),
        expandsPragmas_(pasting.expandsPragmas),
        rowMajor_(options.rowMajor),
        obeysLineDirectives_(!options.ignoreLineDirectives) {}

  void open(const SourceFile& file, std::string identity, bool predefined = false) {
    bytes_ += file.text.size();
    if (bytes_ > kMaxSourceBytes) {
      diagnostics_.fatal(diag::Limit, file.includedFrom ? file.includedFrom : file.start,
                         fmt::format("the source and its includes exceed {} MiB", kMaxSourceBytes >> 20));
    }
    files_.push_back({&file, Lexer(file.text, file.start, names_, diagnostics_), std::move(identity), predefined});
  }

  Tokens run() {
    Tokens tokens;
    do {
      Token token = macros_.next();
      token.rowMajor = rowMajor_;
      token.orderIsSet = orderIsSet_;
      if (token.is("_Pragma")) {
        pragmaOperator(token);
        continue;
      }
      if (token.is(">>")) {
        token.name = names_.intern(">");
        tokens.emplace_back(token).halfShift = true;
      }
      tokens.push_back(token);
      if (tokens.size() > kMaxTokens) {
        diagnostics_.fatal(diag::Limit, token.location, fmt::format("the source has more than {} tokens", kMaxTokens));
      }
    } while (tokens.empty() || !tokens.back().isEnd());
    return tokens;
  }

 private:
  struct Conditional {
    Location location;
    bool active = false;
    bool taken = false;  ///< No later branch may be active.
    bool sawElse = false;
  };
  struct File {
    const SourceFile* source;
    Lexer lexer;
    std::string identity;
    bool predefined;
    std::vector<Conditional> conditionals;
    /// The macro of an `#ifndef` around all that has been read so far.
    Name* guard = nullptr;
    bool started = false;
  };

  File& file() { return files_.back(); }
  bool active() { return file().conditionals.empty() || file().conditionals.back().active; }

  Token nextInFile() {
    for (;;) {
      const Token token = file().lexer.next();
      if (token.isEnd()) {
        if (close()) return token;
        continue;
      }
      if (file().conditionals.empty()) file().guard = nullptr;
      const bool first = !std::exchange(file().started, true);
      if (token.startsLine && token.is("#")) {
        directive(first);
      } else if (active()) {
        return token;
      }
    }
  }

  /// Whether that was the last file.
  bool close() {
    if (!file().conditionals.empty())
      diagnostics_.fatal(diag::InvalidDirective, file().conditionals.back().location, "this has no #endif");
    if (files_.size() == 1) return true;
    if (file().guard != nullptr) guards_[file().identity] = file().guard;
    files_.pop_back();
    return false;
  }

  void directive(bool firstInFile) {
    Lexer lookahead = file().lexer;
    const Token name = lookahead.next();
    if (name.startsLine || name.isEnd()) return;
    file().lexer = lookahead;
    if (active() && (name.is("include") || name.is("include_with_pragmas"))) return include(name);
    Tokens line = file().lexer.restOfLine();
    if (name.is("if") || name.is("ifdef") || name.is("ifndef")) {
      if (firstInFile && name.is("ifndef") && !line.empty()) file().guard = line[0].name;
      const bool skipped = !active();
      const bool chosen = !skipped && test(name, std::move(line));
      file().conditionals.push_back({name.location, chosen, chosen || skipped});
    } else if (name.is("else") || name.is("elif") || name.is("endif")) {
      continueConditional(name, std::move(line));
    } else if (active()) {
      command(name, line);
    }
  }

  void command(const Token& name, const Tokens& line) {
    if (name.is("define")) {
      macros_.define(name.location, line, file().predefined);
    } else if (name.is("undef")) {
      if (namesMacro(name, line)) line[0].name->macro = nullptr;
    } else if (name.is("pragma")) {
      pragma(line);
    } else if (name.is("error")) {
      diagnostics_.error(diag::ErrorDirective, name.location, "#error " + join(line));
    } else if (name.is("warning")) {
      diagnostics_.warning(diag::WarningDirective, name.location, "#warning " + join(line));
    } else if (name.is("line") || name.kind == Token::Kind::Number) {
      if (obeysLineDirectives_) renumber(name, line);
    } else {
      const std::vector<std::string> known = {"define", "undef",  "include", "pragma",
                                              "ifdef",  "ifndef", "elif",    "endif"};
      const std::string hint = name.text() == "version"
                                   ? "; for GLSL, give the SPIR-V that 'glslangValidator -V' makes of it"
                                   : suggestName(name.text(), known);
      diagnostics_.error(diag::InvalidDirective, name.location,
                         fmt::format("unknown directive '#{}'{}", name.text(), hint));
    }
  }

  /// `#line 12 "name"`, or `# 12 "name"` as a preprocessor writes it.
  void renumber(const Token& directive, const Tokens& line) {
    const Location end = line.empty() ? directive.location : line.back().location;
    Tokens words = macros_.expand(line);
    if (!directive.is("line")) words.insert(words.begin(), directive);
    const auto next = parseAs<uint32_t>(words.empty() ? "" : words[0].text());
    const bool named = words.size() > 1;
    if (!next || (named && words[1].kind != Token::Kind::String)) {
      return diagnostics_.error(diag::InvalidDirective, directive.location,
                                "#line needs a line's number, and perhaps a \"file\"");
    }
    sources_.renumber(end, *next, named ? names_.keep(unquote(words[1].text())) : sources_.position(end).name);
  }

  bool namesMacro(const Token& name, const Tokens& line) {
    const bool named = !line.empty() && line[0].isWord();
    if (!named)
      diagnostics_.error(diag::InvalidDirective, name.location, fmt::format("#{} needs a macro's name", name.text()));
    return named;
  }

  bool test(const Token& name, Tokens line) {
    if (name.text().ends_with("def"))
      return namesMacro(name, line) && (line[0].name->macro != nullptr) == name.is("ifdef");
    return evaluateCondition(name.location, macros_.expandCondition(answerHasInclude(line)), diagnostics_);
  }

  Tokens answerHasInclude(const Tokens& line) {
    Tokens result;
    for (size_t i = 0; i < line.size(); ++i) {
      Token& token = result.emplace_back(line[i]);
      if (!token.is("__has_include") || i + 1 == line.size() || !line[i + 1].is("(")) continue;
      Tokens header;
      for (i += 2; i < line.size() && !line[i].is(")"); ++i) header.push_back(line[i]);
      const std::string text = join(header);
      token.kind = Token::Kind::Number;
      token.name = names_.intern(text.size() > 2 && find(text) ? "1" : "0");
    }
    return result;
  }

  void continueConditional(const Token& name, Tokens line) {
    std::vector<Conditional>& open = file().conditionals;
    if (open.empty())
      return diagnostics_.error(diag::InvalidDirective, name.location, fmt::format("#{} without #if", name.text()));
    if (name.is("endif")) return open.pop_back();
    if (open.size() == 1) file().guard = nullptr;
    Conditional& conditional = open.back();
    if (conditional.sawElse)
      diagnostics_.error(diag::InvalidDirective, name.location, fmt::format("#{} after #else", name.text()));
    conditional.sawElse = name.is("else");
    conditional.active = !conditional.taken && (conditional.sawElse || test(name, std::move(line)));
    conditional.taken |= conditional.active;
  }

  /// `header` has its quotes or angle brackets.
  std::optional<IncludedFile> find(const std::string& header) {
    std::vector<std::string> includers;
    for (auto open = files_.rbegin(); open != files_.rend(); ++open) includers.push_back(open->source->name);
    return finder_.find(header.substr(1, header.size() - 2), includers);
  }

  void include(const Token& directive) {
    const Location location = directive.location;
    const std::optional<std::string_view> literal = file().lexer.headerName();
    Tokens line = file().lexer.restOfLine();
    const std::string header = literal ? std::string(*literal) : join(macros_.expand(std::move(line)));
    const SourceFile& source = *file().source;
    const Span span =
        literal ? Span(location, location, source.start + (&literal->back() - source.text.data())) : location;
    if (header.size() < 3 || (header[0] != '"' && header[0] != '<')) {
      diagnostics_.fatal(diag::InvalidDirective, location, "#include needs a \"file\" or a <file>");
    }
    if (files_.size() > kMaxIncludeDepth) {
      diagnostics_.fatal(diag::Limit, location, fmt::format("includes nest more than {} deep", kMaxIncludeDepth));
    }
    if (++includes_ > kMaxIncludes)
      diagnostics_.fatal(diag::Limit, location, fmt::format("more than {} includes", kMaxIncludes));
    std::optional<IncludedFile> found = find(header);
    if (!found) {
      if (const auto standIn = unityHeader(header.substr(1, header.size() - 2))) {
        return open(sources_.addFile("<Unity>", *standIn), {});
      }
      const char* remedy = header.find("Packages/") == 1 ? "--map-include PREFIX=FOLDER" : "-I FOLDER";
      diagnostics_.fatal(diag::MissingInclude, span,
                         fmt::format("cannot find the include file {}; say where it is with {}", header, remedy));
    }
    const auto guard = guards_.find(found->identity);
    if (once_.contains(found->identity) || (guard != guards_.end() && guard->second->macro != nullptr)) return;
    std::optional<std::string> text = readInclude(found->path, 2 * kMaxSourceBytes + 4);
    if (!text)
      diagnostics_.fatal(diag::MissingInclude, span, fmt::format("cannot read the include file '{}'", found->path));
    open(sources_.addFile(found->path, decodeText(std::move(*text)), location), std::move(found->identity));
  }

  /// Other pragmas are for other compilers, or Unity's, which are read before preprocessing.
  void pragma(const Tokens& line) {
    if (line.empty()) return;
    if (line[0].is("once")) once_.insert(files_.size() == 1 ? fileIdentity(file().source->name) : file().identity);
    if (!line[0].is("pack_matrix")) return;
    const Tokens words = expandsPragmas_ ? macros_.expand(line) : line;
    if (words.size() >= 4 && (words[2].is("row_major") || words[2].is("column_major"))) {
      rowMajor_ = words[2].is("row_major");
      orderIsSet_ = true;
    } else {
      diagnostics_.warning(diag::IgnoredPragmas, line[0].location,
                           "this is ignored; expected pack_matrix(row_major) or pack_matrix(column_major)");
    }
  }

  void pragmaOperator(const Token& keyword) {
    const bool opened = macros_.next().is("(");
    const Token text = macros_.next();
    if (!opened || text.kind != Token::Kind::String || !macros_.next().is(")")) {
      return diagnostics_.error(diag::InvalidDirective, keyword.location, "_Pragma takes one string");
    }
    Tokens line = Lexer(names_.keep(unquote(text.text())), {}, names_, diagnostics_).rest();
    for (Token& token : line) token.location = text.location;
    pragma(line);
  }

  IncludeFinder finder_;
  SourceMap& sources_;
  Names& names_;
  Diagnostics& diagnostics_;
  MacroExpander macros_;
  std::vector<File> files_;
  std::unordered_set<std::string> once_;
  std::unordered_map<std::string, const Name*> guards_;
  size_t bytes_ = 0;
  size_t includes_ = 0;
  bool expandsPragmas_;
  bool orderIsSet_ = false;
  bool rowMajor_;
  bool obeysLineDirectives_;
};

}  // namespace

Tokens preprocess(const SourceFile& file, std::string predefined, const CompileOptions& options, Pasting& pasting,
                  SourceMap& sources, Names& names, Diagnostics& diagnostics) {
  std::string defines;
  for (const auto& [name, value] : options.defines) {
    if ((name + value).find_first_of("\r\n") != std::string::npos) {
      refuse("the definition of macro '{}' must be on one line", name);
    }
    defines += fmt::format("#define {} {}\n\n", name, value);
  }
  Preprocessor preprocessor(options, pasting, sources, names, diagnostics);
  preprocessor.open(file, {});
  preprocessor.open(sources.addFile("<command line>", std::move(defines)), {});
  preprocessor.open(sources.addFile("<built-in>", std::move(predefined)), {}, true);
  return preprocessor.run();
}

}  // namespace wavelane::hlsl
