// "Sensor 1" and "USD 4" have one shape, so only their words or their neighbours tell them apart. One plain name makes
// its row a header, and so do several numbered ones. A lone numbered cell is in doubt unless its word is a known label.
#include "io/csv_names.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "support/text.h"

namespace wavelane::io {
namespace {

enum class Look : uint8_t { Name, Numbered, Quantity };

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kPunctuation = " .:=#~+-(['\"";

// Each list has a space on both sides of every word.
constexpr std::string_view kLabels =
    " band ch channel col column day feature field group input item layer level output run sample sensor series set "
    "step test trial unnamed value var variable week ";
constexpr std::string_view kCurrencies =
    " aed ars aud brl cad chf clp cny czk dkk eur gbp hkd huf idr ils inr jpy kr krw mxn myr ngn nok nzd php pln rmb "
    "rp rs rub sar sek sgd thb try twd uah usd vnd zar ";
constexpr std::string_view kOtherWordsBeforeQuantities = " about approx around array circa decimal tensor ";
constexpr std::string_view kUnits =
    " bytes days dollars euros feet grams hours inches meters metres miles minutes pounds seconds units years ";
/// As in "1st place", "3D model", "95% interval" and "5\" disks".
constexpr std::string_view kEndingsInNames = " st nd rd th d % \" ";

bool isAmong(std::string_view word, std::string_view list) {
  return list.find(std::string(" ").append(word).append(" ")) != std::string_view::npos;
}

bool hasLetters(std::string_view text) { return std::ranges::any_of(text, startsLetter); }

std::string_view withoutPunctuation(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(kPunctuation) + 1);
  return text.substr(std::min(text.find_first_not_of(kPunctuation), text.size()));
}

bool introducesQuantity(std::string_view words) {
  constexpr std::string_view kCurrencySigns[] = {"$", "€", "£", "¥", "₹"};
  return isAmong(words, kCurrencies) || isAmong(words, kOtherWordsBeforeQuantities) || words.starts_with("np.") ||
         std::ranges::any_of(kCurrencySigns, [&](std::string_view sign) { return words.ends_with(sign); });
}

/// Whether digits after this text are part of a word, as in "x1", "col_2", "m^2" and "v[0]".
bool endsWithinWord(std::string_view before) {
  if (before.find_last_of("_.-^[") == before.size() - 1 && !before.empty()) before.remove_suffix(1);
  if (before.empty()) return false;
  const auto last = static_cast<unsigned char>(before.back());
  return last >= 0x80 ? hasLetters(before) : std::isalnum(last) != 0;
}

Look lookOfNumber(std::string_view before, std::string_view number, std::string_view after) {
  const int whole = parseAs<int>(number).value_or(0);
  const bool isYear = whole >= 1900 && whole < 2100;
  const std::string_view nextWords = withoutPunctuation(after);
  if (isAmong(nextWords, kUnits) && !hasLetters(before)) return Look::Quantity;
  if (isYear && !isAmong(nextWords, kCurrencies)) return Look::Name;
  if (!hasLetters(before)) {
    return isAmong(after.substr(0, after.find(' ')), kEndingsInNames) ? Look::Name : Look::Quantity;
  }
  if (number.find_first_of(".,") != std::string_view::npos) return Look::Numbered;
  return hasLetters(after) || isAmong(withoutPunctuation(before), kLabels) ? Look::Name : Look::Numbered;
}

/// By the first number that is no part of a word.
Look lookOf(const std::string& cell) {
  constexpr size_t kLongestQuantity = 200;
  if (cell.size() > kLongestQuantity) return Look::Name;
  const std::string lowerCase = inLowerCase(cell);
  const std::string_view text = lowerCase;
  for (size_t start = text.find_first_of(kDigits); start != std::string_view::npos;) {
    const size_t end = std::min(text.find_first_not_of("0123456789.,", start), text.size());
    const std::string_view before = text.substr(0, start);
    if (introducesQuantity(withoutPunctuation(before))) return Look::Quantity;
    if (!endsWithinWord(before)) return lookOfNumber(before, text.substr(start, end - start), text.substr(end));
    start = text.find_first_of(kDigits, end);
  }
  return Look::Name;
}

}  // namespace

const std::string* findNumberWithWords(std::span<const std::string> worded, size_t width) {
  const std::string* found = nullptr;
  for (const std::string& cell : worded) {
    const Look look = lookOf(cell);
    if (look == Look::Name) return nullptr;
    if (found == nullptr && (look == Look::Quantity || width == 1)) found = &cell;
  }
  return found;
}

}  // namespace wavelane::io
