// Finds the source that a message is about, and draws the marks under it.
#pragma once

#include <string>

#include "support/source.h"
#include "wavelane/error.h"

namespace wavelane {

/// What a message is about: the tokens from `first` to `last`, with a caret at one of them. A Location alone is its
/// own token.
struct Span {
  Location caret;
  Location first;
  Location last;  ///< The start of the last token.

  Span() = default;
  Span(Location token) : caret(token), first(token), last(token) {}  // NOLINT(google-explicit-constructor)
  Span(Location caret, Location first, Location last) : caret(caret), first(first), last(last) {}
};

struct Underline {
  SourceRange range;
  /// The part of it that is on the caret's line, as offsets into that line.
  size_t begin = 0;
  size_t end = 0;
};

/// A token that came from a macro stands for the macro's name, where the user wrote that.
Underline underlineOf(const SourceMap& sources, const Span& span);

/// The source line, and under it `~~~^~~~`. An empty underline leaves only the caret.
std::string drawLine(const Position& caret, const Underline& underline = {});

}  // namespace wavelane
