#include "widgets/form/draft.hpp"

#include "core/spec/task_traits.hpp"

#include <QDir>
#include <algorithm>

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
    const auto trains = [&](bool embeds) {
        return std::ranges::any_of(findings_.tasks, [&](const launch::TaskFindings& task) {
            return task.fine_tune && spec::traits_of(task.kind).has(spec::Capability::scored_from_vectors) == embeds;
        });
    };
    for (const auto& [name, model] : findings_.models) {
        if (model.config && (trains(false) || !trains(true))) {
            known.push_back(*model.config);
        }
        if (model.config && trains(true)) {
            known.push_back(spec::as_embedding_model(*model.config));
        }
    }
    return known;
}

} // namespace eigenscope::form
