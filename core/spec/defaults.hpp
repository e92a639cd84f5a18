#pragma once

#include "core/spec/methods.hpp"

// Defaults come in editions, so that they can improve while stored studies and run ids keep their meaning.
namespace eigenscope::spec {

inline constexpr int first_edition = 1;
/// The edition that the declarations give.
inline constexpr int current_edition = 2;

/// The first edition, which never changes. A key that came later has the value that does what was done without it, or
/// is missing where that is to leave it unset. Empty for a method that came later.
Values first_defaults(std::string_view method, const ModelConfig& model);
Values first_training_defaults(const ModelConfig& model);

/// A checked value for each of the method's parameters: the given one, or else the edition's default.
Values resolve_method(const Method& method, const ModelConfig& model, const Values& given,
                      int edition = current_edition);
/// The method's own defaults for keys of [training].
Values training_defaults(const Method& method, int edition);

/// A stored run's settings, with those added since it was stored set so that it does what it did.
Values completed(const std::vector<Parameter>& declared, const Values& first, const Values& stored);
Values completed_training(const ModelConfig& model, const Values& stored);

/// Those of the values that differ from the first edition's, which is what a run's id hashes.
Values departures(const Values& first, const Values& resolved);

} // namespace eigenscope::spec
