#include "core/record/handed_embeddings.hpp"

#include "core/evaluation/retention.hpp"

#include <algorithm>
#include <ranges>

namespace eigenscope::record {

HandedEmbeddings::HandedEmbeddings(const store::Workspace& workspace, const store::TaskSettings& task,
                                   spec::Pooling probe_pooling, int probe_length) {
    for (const auto& [name, own] : task.retention) {
        tasks_.push_back(own);
        requests_.push_back({.set = name,
                             .texts = evaluation::retention_texts(workspace, own),
                             .pooling = spec::pooling_named(own.pooling),
                             .max_length = own.max_length});
    }
    for (const auto& [name, probe] : task.probes) {
        for (const store::RowsRef& rows : {probe.train, probe.eval.rows}) {
            probed_.push_back(rows);
            TextRequest request{.set = name, .pooling = probe_pooling, .max_length = probe_length, .is_probed = true};
            for (const store::Row& row : workspace.read_rows(rows)) {
                request.texts.push_back(row.text);
                if (row.text_pair) {
                    request.text_pairs.push_back(*row.text_pair);
                }
            }
            requests_.push_back(std::move(request));
        }
    }
}

void HandedEmbeddings::check_shape(std::size_t request, std::size_t rows) const {
    if (request >= requests_.size()) {
        throw InputError("there is no request {}, as the reply to \"start\" lists {} under 'retention'", request,
                         requests_.size());
    }
    if (rows != requests_[request].texts.size()) {
        throw InputError("request {} has {} texts, but the matrix has {} rows", request,
                         requests_[request].texts.size(), rows);
    }
}

std::vector<std::string> HandedEmbeddings::handed_sets() const {
    std::vector<std::string> sets;
    for (const std::size_t request : std::views::keys(vectors_)) {
        if (!requests_[request].is_probed) {
            sets.push_back(requests_[request].set);
        }
    }
    return sets;
}

Matrix HandedEmbeddings::embed(const store::RetentionTask& task, std::span<const std::string> /*texts*/) const {
    return std::ranges::find_if(
               vectors_,
               [&](const auto& handed) { return handed.first < tasks_.size() && tasks_[handed.first] == task; })
        ->second;
}

Matrix HandedEmbeddings::pooled_vectors(const store::RowsRef& rows) const {
    return vectors_.at(tasks_.size() + (std::ranges::find(probed_, rows) - probed_.begin()));
}

} // namespace eigenscope::record
