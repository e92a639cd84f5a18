#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace eigenscope::study {

/// A study file for one experiment of the papers.
struct Template {
    /// "few-shot" is at the paper's scale, and "few-shot-laptop" at a laptop's.
    std::string name;
    /// The summary is also the first line of `text`, as a comment.
    std::string summary;
    std::string text;
};

const std::vector<Template>& templates();

/// Throws InputError, naming the nearest template, if there is none of that name.
const Template& find_template(std::string_view name);

} // namespace eigenscope::study
