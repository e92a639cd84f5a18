#include "core/run/inference/prediction.hpp"

#include "core/base/csv.hpp"
#include "core/base/strings.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::run {
namespace {

void check_fit(const ModelSource& source, const data::RowStream& rows) {
    if (source.embeds()) {
        throw InputError("the run trained an embedding model, which has no head to predict with; `eigenscope embed` "
                         "gives its vectors");
    }
    if (source.outputs().empty()) {
        throw InputError("the model has no trained head, so it predicts nothing; name a run's folder, or a model that "
                         "was fine-tuned");
    }
    if (!source.kind().single_output.empty() && source.outputs().size() > 1) {
        throw InputError("the model predicts {} numbers a row, and Eigenscope's {} has one", source.outputs().size(),
                         source.kind().name);
    }
    const auto texts = rows.text_columns();
    if (const auto paired = source.reads_pairs(); paired && *paired != (texts.size() == 2)) {
        throw InputError("the run was trained on {}, but the file's text was taken from {}; name {} with --text",
                         *paired ? "pairs of texts" : "single texts", join(texts, " and "),
                         *paired ? "both columns" : "one column, or two joined as A+B,");
    }
}

std::vector<std::string> outputs_with_probability(const ModelSource& source) {
    return source.kind().has(spec::Capability::probabilities) ? source.outputs() : std::vector<std::string>();
}

/// An input column is renamed if it has the name of an added column, as happens after an earlier prediction.
std::string header_of(const ModelSource& source, const data::RowStream& rows, const Progress& progress) {
    std::vector<std::string> added{"prediction"};
    for (const auto& output : outputs_with_probability(source)) {
        added.push_back("probability_" + output);
    }
    auto names = rows.column_names();
    for (auto& name : names) {
        if (std::ranges::count(added, name) > 0) {
            auto other = name;
            while (std::ranges::count(names, other) > 0) {
                other.insert(0, "input_");
            }
            progress.note(fmt::format("The file's own '{}' is written as '{}'.", std::exchange(name, other), other));
        }
    }
    names.insert(names.end(), added.begin(), added.end());
    std::ranges::transform(names, names.begin(), csv_field);
    return join(names, ",") + '\n';
}

std::size_t count_cut(const text::Tokenizer& tokenizer, std::span<const data::Example> examples,
                      std::span<const spec::Tokens> tokens, std::size_t max_length) {
    std::vector<data::Example> full;
    for (std::size_t row = 0; row < tokens.size(); ++row) {
        if (tokens[row].ids.size() == max_length) {
            full.push_back(examples[row]);
        }
    }
    return std::ranges::count_if(tokenizer.encode_all(full, max_length + 1),
                                 [&](const spec::Tokens& row) { return row.ids.size() > max_length; });
}

/// For each row, its prediction and any probabilities, as CSV.
std::vector<std::string> prediction_cells(const ModelSource& source, const Matrix& logits) {
    if (logits.empty()) {
        return {};
    }
    const auto& kind = source.kind();
    const auto predictions = predict_outputs(kind, source.outputs(), logits);
    const Matrix probabilities = kind.probabilities(logits);
    std::vector<std::string> predicted(logits.rows);
    for (std::size_t row = 0; row < logits.rows; ++row) {
        predicted[row] = csv_field(kind.text(predictions, row, source.outputs()));
        for (const float probability : probabilities.row(row)) {
            predicted[row] += fmt::format(",{:.6g}", probability);
        }
    }
    return predicted;
}

} // namespace

spec::Labels predict_outputs(const analysis::TaskKind& kind, const std::vector<std::string>& outputs,
                             const Matrix& logits) {
    std::vector<int> labels(outputs.size());
    std::iota(labels.begin(), labels.end(), 0);
    return kind.predict(logits, {outputs, labels});
}

std::size_t predict_rows(const ModelSource& source, data::RowStream& rows, int max_length,
                         const std::function<void(std::string_view)>& write, const Progress& progress) {
    // Enough short rows to give many threads a few chunks each.
    constexpr std::size_t batch_rows = 4096;
    check_fit(source, rows);
    const text::Tokenizer tokenizer = source.tokenizer(max_length, progress);
    const std::string no_prediction(outputs_with_probability(source).size(), ',');
    std::string lines = header_of(source, rows, progress);
    std::size_t done = 0;
    std::size_t cut = 0;
    Progress of_all = progress;
    of_all.on_advance = [&](std::string_view /*activity*/, std::uint64_t own, std::uint64_t /*total*/) {
        progress.advance(fmt::format("Predicting {}", counted(rows.rows(), "row")), done + own, rows.rows());
    };
    rows.read(batch_rows, [&](const data::RowStream::Batch& batch) {
        const auto tokens = tokenizer.encode_all(batch.examples, max_length);
        cut += count_cut(tokenizer, batch.examples, tokens, max_length);
        const Matrix logits = tokens.empty() ? Matrix() : source.model().logits(tokens, of_all);
        const auto predicted = prediction_cells(source, logits);
        for (std::size_t example = 0; const auto& [cells, has_text] : batch.rows) {
            ++done;
            if (has_text &&
                !std::ranges::all_of(logits.row(example), [](float logit) { return std::isfinite(logit); })) {
                throw InputError("the model gives NaN or infinity for row {} (counted from 1), as after training that "
                                 "diverged",
                                 done);
            }
            std::ranges::for_each(cells, [&](const std::string& cell) { lines += csv_field(cell) + ','; });
            lines += (has_text ? predicted[example++] : no_prediction) + '\n';
        }
        write(std::exchange(lines, {}));
    });
    return cut;
}

} // namespace eigenscope::run
