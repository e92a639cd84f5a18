#include "core/run/prediction.hpp"

#include "core/base/csv.hpp"
#include "core/base/strings.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::run {
namespace {

void check_fit(const ModelSource& source, const data::RowStream& rows) {
    if (source.outputs().empty()) {
        throw InputError("the model has no trained head, so it predicts nothing; name a run's folder, or a model that "
                         "was fine-tuned");
    }
    if (source.kind().is_continuous() && source.outputs().size() > 1) {
        throw InputError("the model predicts {} numbers a row, and Eigenscope's regression has one",
                         source.outputs().size());
    }
    const auto texts = rows.text_columns();
    if (const auto paired = source.reads_pairs(); paired && *paired != (texts.size() == 2)) {
        throw InputError("the run was trained on {}, but the file's text was taken from {}; name {} with --text",
                         *paired ? "pairs of texts" : "single texts", join(texts, " and "),
                         *paired ? "both columns" : "one column, or two joined as A+B,");
    }
}

/// The file's columns give way where they have the name of one of ours, as after an earlier prediction.
std::string header_of(const ModelSource& source, const data::RowStream& rows, const Progress& progress) {
    std::vector<std::string> added{"prediction"};
    for (const auto& output : source.kind().is_continuous() ? std::vector<std::string>() : source.outputs()) {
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

} // namespace

spec::Answers predict_outputs(const analysis::TaskKind& kind, const std::vector<std::string>& outputs,
                              const Matrix& logits) {
    std::vector<int> labels(outputs.size());
    std::iota(labels.begin(), labels.end(), 0);
    return kind.predict(logits, {outputs, labels});
}

void predict_rows(const ModelSource& source, data::RowStream& rows, int max_length,
                  const std::function<void(std::string_view)>& write, const Progress& progress) {
    // Enough short rows to give many threads a few chunks each.
    constexpr std::size_t batch_rows = 4096;
    check_fit(source, rows);
    const text::Tokenizer tokenizer = source.tokenizer(max_length, progress);
    const analysis::TaskKind& kind = source.kind();
    std::string lines = header_of(source, rows, progress);
    std::size_t done = 0;
    Progress of_all = progress;
    of_all.on_advance = [&](std::string_view /*activity*/, std::uint64_t own, std::uint64_t /*total*/) {
        progress.advance(fmt::format("Predicting {}", counted(rows.rows(), "row")), done + own, rows.rows());
    };
    rows.read(batch_rows, [&](const data::RowStream::Batch& batch) {
        const Matrix logits = source.model().logits(tokenizer.encode_all(batch.examples, max_length), of_all);
        const auto predictions = predict_outputs(kind, source.outputs(), logits);
        const Matrix probabilities = kind.probabilities(logits);
        for (std::size_t row = 0; row < logits.rows; ++row) {
            if (!std::ranges::all_of(logits.row(row), [](float logit) { return std::isfinite(logit); })) {
                throw InputError("the model gives NaN or infinity for row {} (counted from 1), as after training that "
                                 "diverged",
                                 done + row + 1);
            }
            std::ranges::for_each(batch.cells[row], [&](const std::string& cell) { lines += csv_field(cell) + ','; });
            lines += csv_field(kind.text(predictions, row, source.outputs()));
            for (const float probability : probabilities.row(row)) {
                lines += fmt::format(",{:.6g}", probability);
            }
            lines += '\n';
        }
        done += logits.rows;
        write(std::exchange(lines, {}));
    });
}

} // namespace eigenscope::run
