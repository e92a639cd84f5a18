#pragma once

#include "core/model/formats/checkpoint.hpp"
#include "core/model/unclaimed.hpp"

#include <memory>

namespace eigenscope::model {

/// The tensors of a `peft` adapter that core/hub has joined with its base model. Errors are InputErrors.
class PeftAdapter {
public:
    /// Null for a folder without one.
    static std::unique_ptr<PeftAdapter> open(const std::filesystem::path& folder, const std::string& body_prefix);
    PeftAdapter(const std::filesystem::path& file, const std::string& body_prefix);

    /// What takes the place of the base model's tensor, such as a head or a prompt; null for none.
    const StoredTensor* replacement(const Weight& weight) { return unclaimed_.claim(weight); }
    /// The weight's value, which is on the CPU, with any low-rank update merged.
    at::Tensor merged(const Weight& weight);
    /// The names of the other heads' tensors. Throws if any tensor of the body is left.
    std::vector<std::string> ignored() const;

private:
    /// Undefined if there is none. It must have the `shape`, in which -1 stands for any size.
    at::Tensor take(const std::string& name, const spec::Shape& shape);
    double scale_of(const std::string& module, std::int64_t rank) const;

    std::filesystem::path file_;
    Checkpoint checkpoint_;
    Unclaimed unclaimed_;
    double alpha_ = 0;
    /// In the file's order: regular expressions for the ends of modules' names.
    std::vector<std::pair<std::string, double>> alpha_patterns_;
    bool rank_stabilised_ = false;
    /// By module: a bias comes after its matrix, which tells the rank.
    std::map<std::string, double> scales_;
};

} // namespace eigenscope::model
