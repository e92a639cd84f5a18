#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

class QWidget;

namespace eigenscope::widgets {

struct ComparisonRequest {
    std::filesystem::path workspace;
    /// The name that the study will have.
    std::string name;
    /// The whole command line of `eigenscope compare`, without the program.
    std::vector<std::string> arguments;
};

/// Asks for the models and the texts. `start` is not called if the user cancels.
void open_compare_dialog(QWidget* parent, std::function<void(const ComparisonRequest&)> start);

} // namespace eigenscope::widgets
