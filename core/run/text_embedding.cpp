#include "core/run/text_embedding.hpp"

#include "core/base/error.hpp"
#include "core/base/matrix_rows.hpp"
#include "core/hub/model_hash.hpp"

#include <algorithm>
#include <ranges>

namespace eigenscope::run {

std::optional<spec::SentenceModel> modules_for(const store::RunConfiguration& configuration,
                                               const store::Embedding& embedding) {
    if (embedding.modules.empty()) {
        return std::nullopt;
    }
    const auto& source = configuration.imported;
    const bool is_own = source && std::ranges::count(std::views::values(source->embeddings), embedding) > 0;
    const std::string& folder = is_own ? source->folder : configuration.model.folder;
    const auto config = spec::read_model_config(folder);
    auto modules = spec::read_sentence_model(folder, config);
    if (hub::sentence_modules_hash(modules, config) != embedding.modules) {
        throw InputError("the sentence-transformers modules in {} are gone, or have changed since the run was planned; "
                         "run the study again",
                         folder);
    }
    return modules;
}

Matrix embed_side(const RunContext& context, const train::LoadedModel& model, const store::Embedding& embedding,
                  spec::Side side, std::span<const std::string> texts, const Progress& progress) {
    // The texts are taken in parts, so that neither their tokens nor the unused pooling are ever held whole.
    constexpr std::size_t part_size = 8192;
    const int length = std::min(embedding.length_of(side), model.longest_row());
    const auto modules = modules_for(context.configuration, embedding);
    const int prompt_tokens = context.tokenizer.prompt_tokens(embedding.prompt_of(side), length);
    Matrix vectors;
    for (std::size_t first = 0; first < texts.size(); first = vectors.rows) {
        std::vector<data::Example> examples;
        for (const auto& text : texts.subspan(first, std::min(part_size, texts.size() - first))) {
            examples.push_back({text});
        }
        const auto tokens = context.tokenizer.encode_all(examples, length);
        Progress of_part = progress;
        of_part.on_advance = [&](std::string_view activity, std::uint64_t done, std::uint64_t total) {
            progress.advance(activity, first + done * tokens.size() / std::max<std::uint64_t>(total, 1), texts.size());
        };
        const auto encoding = modules ? model.encode_sentences(tokens, *modules, prompt_tokens, of_part)
                                      : model.encode(tokens, {}, of_part);
        const Matrix& part =
            modules ? encoding.embedding : spec::pooled(encoding.top(), spec::pooling_named(embedding.pooling));
        vectors.values.reserve(texts.size() * part.columns);
        vectors = stacked(std::move(vectors), part);
    }
    return vectors;
}

snapshot::SideEncoder SplitEmbedder::of(const store::Split& split, const TokenisedRows& rows, const Progress& progress,
                                        const store::SplitSnapshot* encoded) {
    return [&, encoded](spec::Side side, std::vector<std::size_t> positions) {
        const store::Embedding& embedding = *context_.configuration.task.embedding;
        if (side == spec::Side::first && encoded != nullptr && embedding.modules.empty() && rows.padded_length == 0) {
            for (auto& position : positions) {
                position = std::ranges::lower_bound(encoded->index, static_cast<std::int64_t>(position)) -
                           encoded->index.begin();
            }
            return rows_at(spec::pooled(encoded->set, spec::pooling_named(embedding.pooling)), positions);
        }
        if (side == spec::Side::first || split.documents.count == 0) {
            return embed(split.rows, rows.rows, side, positions, progress);
        }
        const bool is_known = whole_.contains({split.documents.file, side});
        return embed(split.documents,
                     is_known ? std::vector<store::Row>() : context_.workspace.read_rows(split.documents), side,
                     positions, progress);
    };
}

Matrix SplitEmbedder::embed(const store::RowsRef& file, const std::vector<store::Row>& rows, spec::Side side,
                            const std::vector<std::size_t>& positions, const Progress& progress) {
    if (const auto known = whole_.find({file.file, side}); known != whole_.end()) {
        return rows_at(known->second, positions);
    }
    const store::Embedding& embedding = *context_.configuration.task.embedding;
    std::vector<std::string> texts(positions.size());
    std::ranges::transform(positions, texts.begin(), [&](std::size_t position) {
        const store::Row& row = rows.at(position);
        return embedding.prompt_of(side) + (side == spec::Side::second ? row.text_pair.value_or(row.text) : row.text);
    });
    Matrix vectors = embed_side(context_, model_, embedding, side, texts, progress);
    if (std::ranges::equal(positions, std::views::iota(std::size_t{0}, rows.size()))) {
        whole_[{file.file, side}] = vectors;
    }
    return vectors;
}

} // namespace eigenscope::run
