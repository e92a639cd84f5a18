#pragma once

#include "core/model/formats/stored_tensor.hpp"
#include "core/model/weights.hpp"

#include <map>
#include <string>
#include <vector>

namespace eigenscope::model {

/// A checkpoint's tensors that no weight has claimed yet. Names match without what varies between files: the prefixes
/// of wrappers and of the body, `peft`'s inner modules, and TensorFlow's "gamma" and "beta".
class UnclaimedTensors {
public:
    /// The tensors must outlive this object. `body_prefix` ends with a full stop.
    UnclaimedTensors(const StoredTensors& tensors, std::string body_prefix);

    /// Returns null if the checkpoint lacks the weight. Tied copies are claimed with it.
    const StoredTensor* claim(const Weight& weight);
    const StoredTensor* claim(const std::string& name);

    /// The unclaimed tensors' names, as the checkpoint stores them.
    std::vector<std::string> names() const;
    std::string plain_name(std::string_view name) const;

private:
    std::string body_prefix_;
    std::multimap<std::string, const StoredTensors::value_type*> entries_;
};

} // namespace eigenscope::model
