#pragma once

// Turns texts into the vectors that retrieval and similarity compare, with the engine's model.

#include "core/run/run_context.hpp"
#include "core/snapshot/pairs.hpp"
#include "core/spec/sentence_model.hpp"

namespace eigenscope::run {

/// The checkpoint's modules, if they make the vectors. Throws InputError if they have changed since the run was
/// planned.
std::optional<spec::SentenceModel> modules_for(const store::RunConfiguration& configuration,
                                               const store::Embedding& embedding);

/// The texts have their prompts already.
Matrix embed_side(const RunContext& context, const train::LoadedModel& model, const store::Embedding& embedding,
                  spec::Side side, std::span<const std::string> texts, const Progress& progress);

/// Embeds the splits of a run's own task at one step, and keeps what it has embedded whole, since splits may share a
/// corpus. The model must not change meanwhile.
class SplitEmbedder {
public:
    SplitEmbedder(const RunContext& context, const train::LoadedModel& model) : context_(context), model_(model) {}

    /// The arguments must outlive the result. `encoded` is optional, and saves embedding the first texts that it has.
    snapshot::SideEncoder of(const store::Split& split, const TokenisedRows& rows, const Progress& progress,
                             const store::SplitSnapshot* encoded = nullptr);

private:
    Matrix embed(const store::RowsRef& file, const std::vector<store::Row>& rows, spec::Side side,
                 const std::vector<std::size_t>& positions, const Progress& progress);

    const RunContext& context_;
    const train::LoadedModel& model_;
    std::map<std::pair<std::string, spec::Side>, Matrix> whole_;
};

} // namespace eigenscope::run
