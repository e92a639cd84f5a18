#pragma once

#include "core/model/formats/checkpoint.hpp"
#include "core/model/unclaimed.hpp"

#include <memory>

namespace eigenscope::model {

/// The tensors of a `peft` adapter that core/hub has joined with its base model. Errors are InputErrors.
class PeftAdapter {
public:
    /// Returns null if the folder has no adapter.
    static std::unique_ptr<PeftAdapter> open(const std::filesystem::path& folder, const std::string& body_prefix);
    PeftAdapter(const std::filesystem::path& file, const std::string& body_prefix);

    /// The adapter's tensor that replaces the base model's, such as a head or a prompt, or null if there is none.
    const StoredTensor* replacement(const Weight& weight) { return unclaimed_.claim(weight); }
    /// The weight's value, which is on the CPU, with any low-rank update merged.
    at::Tensor merged(const Weight& weight);
    /// The names of the unused tensors, which belong to other heads. Throws if a tensor of the body is unused.
    std::vector<std::string> ignored() const;

private:
    /// Returns an undefined tensor if there is none by that name. It must have `shape`, in which -1 stands for any
    /// size.
    at::Tensor take(const std::string& name, const spec::Shape& shape);
    double scale_of(const std::string& module, std::int64_t rank) const;

    std::filesystem::path file_;
    Checkpoint checkpoint_;
    UnclaimedTensors unclaimed_;
    double alpha_ = 0;
    /// Regular expressions for the ends of modules' names, each with its alpha, in the file's order.
    std::vector<std::pair<std::string, double>> alpha_patterns_;
    bool rank_stabilised_ = false;
    /// Each module's scale. It is found from the matrix, which gives the rank, and is kept for the bias.
    std::map<std::string, double> scales_;
};

} // namespace eigenscope::model
