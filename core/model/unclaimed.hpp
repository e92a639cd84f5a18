#pragma once

#include "core/model/formats/stored_tensor.hpp"
#include "core/model/weights.hpp"

#include <map>
#include <string>
#include <vector>

namespace eigenscope::model {

/// A checkpoint's tensors that no weight has claimed yet. Names match without what varies between files: the prefixes
/// of wrappers and of the body, `peft`'s inner modules, and TensorFlow's words.
class Unclaimed {
public:
    /// The tensors must outlive it. `body_prefix` ends with a full stop.
    Unclaimed(const StoredTensors& tensors, std::string body_prefix);

    /// Null if the checkpoint lacks it. Tied copies are claimed with it.
    const StoredTensor* claim(const Weight& weight);
    const StoredTensor* claim(const std::string& name);

    /// As they are stored.
    std::vector<std::string> names() const;
    std::string plain_name(std::string_view name) const;

private:
    std::string body_prefix_;
    std::multimap<std::string, const StoredTensors::value_type*> entries_;
};

} // namespace eigenscope::model
