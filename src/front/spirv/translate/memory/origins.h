// What a pointer, an image or a sampler may stand for, once a shader chooses it at run time or keeps it in a variable.
//
// Such a value is *held*: it is plain data, of which one word is its origin. An origin is a variable and a way into it,
// by members and elements, and the other words are the indices that the way leaves open. To use a held value is to
// branch on its origin (choices.h), among the origins of all held values of its type.
//
// A loop may use a held value before the walk has met every origin of its type. The entry point is then translated
// again, with all that have been found, which is why these outlive a Translator.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "front/spirv/binary/instruction.h"

namespace wavelane::spirv_reader {

/// 0 is that of a null pointer, and of whatever cannot be held.
using Origin = uint32_t;

/// The words of a held value. That of an image or a sampler has the index of each in its array, and then 0.
enum HeldWord : uint8_t { kOrigin, kSlot, kElement, kOffset, kHeldWords, kSamplerSlot = kElement };

class Origins {
 public:
  /// The last step on the way to an origin.
  struct Step {
    enum class Kind : uint8_t {
      Variable,  ///< `which` is its id.
      Part,      ///< `which` is a member, or 0 for any element.
      Sampler,   ///< `which` is the origin of the sampler that an image is combined with.
    };
    Kind kind = Kind::Variable;
    Origin from = 0;
    uint32_t which = 0;

    auto operator<=>(const Step&) const = default;
  };
  /// Held values of different classes never meet. It is the type that is referred to, and whether that is in workgroup
  /// memory.
  using Class = std::pair<Id, bool>;

  Origin after(Step step);
  Step stepTo(Origin origin) const { return steps_[origin - 1]; }

  void noteHeld(Class of, Origin origin);
  /// In ascending order.
  std::vector<Origin> candidates(Class of);

  /// Ends a translation. Says whether each call of candidates() gave all that there are.
  bool settle();

 private:
  std::vector<Step> steps_;
  std::map<Step, Origin> known_;
  std::map<Class, std::set<Origin>> held_;
  std::set<Class> asked_;
  bool complete_ = true;
};

}  // namespace wavelane::spirv_reader
