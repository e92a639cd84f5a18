#include "widgets/form/draft.hpp"

#include <QDir>

namespace eigenscope::form {

std::string Draft::absolute(const std::string& typed) const {
    if (typed.empty()) {
        return typed;
    }
    const auto path = typed.starts_with("~/") ? QDir::homePath().toStdString() + typed.substr(1) : typed;
    return (folder_ / path).lexically_normal();
}

void Draft::set_findings(launch::Findings findings) {
    findings_ = std::move(findings);
    Q_EMIT findings_changed();
}

std::vector<spec::ModelConfig> Draft::models() const {
    std::vector<spec::ModelConfig> known;
    for (const auto& [name, model] : findings_.models) {
        if (model.config) {
            known.push_back(*model.config);
        }
    }
    return known;
}

} // namespace eigenscope::form
