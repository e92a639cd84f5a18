#pragma once

#include "core/evaluation/model.hpp"
#include "core/record/messages.hpp"
#include "core/store/workspace.hpp"

namespace eigenscope::record {

/// The texts that a run's program is asked to embed, and the vectors that it has sent for the present step.
class HandedEmbeddings final : public evaluation::FrozenEncoder {
public:
    /// The rows of probed tasks are read with that pooling and length.
    HandedEmbeddings(const store::Workspace& workspace, const store::TaskSettings& task, spec::Pooling probe_pooling,
                     int probe_length);

    const std::vector<TextRequest>& requests() const { return requests_; }
    /// Throws InputError unless the request has that number of texts.
    void check_shape(std::size_t request, std::size_t rows) const;
    void add(std::size_t request, Matrix vectors) { vectors_[request] = std::move(vectors); }
    void clear() { vectors_.clear(); }

    bool is_complete() const { return vectors_.size() == requests_.size(); }
    /// The retention tasks whose vectors have been sent.
    std::vector<std::string> handed_sets() const;

    Matrix embed(const store::RetentionTask& task, std::span<const std::string> texts) const override;
    Matrix pooled_vectors(const store::RowsRef& rows) const override;

private:
    /// The requests are for these tasks, and then for these rows, in order.
    std::vector<store::RetentionTask> tasks_;
    std::vector<store::RowsRef> probed_;
    std::vector<TextRequest> requests_;
    std::map<std::size_t, Matrix> vectors_;
};

} // namespace eigenscope::record
