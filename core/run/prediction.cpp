#include "core/run/prediction.hpp"

#include "core/base/csv.hpp"
#include "core/base/strings.hpp"
#include "core/spec/training.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::run {
namespace {

/// Each output stands for its own name.
spec::Answers predict_outputs(const analysis::TaskKind& kind, const std::vector<std::string>& outputs,
                              const Matrix& logits) {
    std::vector<int> labels(outputs.size());
    std::iota(labels.begin(), labels.end(), 0);
    return kind.predict(logits, {outputs, labels});
}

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

void predict_rows(const ModelSource& source, data::RowStream& rows, int max_length,
                  const std::function<void(std::string_view)>& write, const Progress& progress) {
    constexpr std::size_t batch_rows = 512;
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
        const Matrix logits =
            source.model().encode(tokenizer.encode_all(batch.examples, max_length), {}, of_all).logits;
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

std::string describe_text(const std::filesystem::path& run_folder, int step, const data::Example& text) {
    const auto workspace = store::Workspace::of_run(run_folder);
    const auto run = store::RunFolder(run_folder).read();
    const auto& settings = run.configuration;
    const auto model = model_at_step(workspace, run, step);
    const text::Tokenizer tokenizer(step == 0 ? workspace.model_folder(settings.model)
                                              : tokenizer_folder(workspace, settings));
    std::vector<int> layers(settings.model.layers);
    std::iota(layers.begin(), layers.end(), 0);
    const auto encoding =
        model->encode(tokenizer.encode_all({&text, 1}, spec::integer_of(settings.training, "max_length")), layers, {},
                      spec::padded_length(settings.training));
    nlohmann::json answer;
    for (const auto& [layer, vectors] : encoding.layers) {
        answer["cls"].push_back(vectors.cls.values);
        answer["mean"].push_back(vectors.mean.values);
    }
    if (step == run.total_steps && !run.scores.empty()) {
        const auto& kind = store::kind_of(settings.task);
        const auto& outputs = settings.task.outputs;
        answer["prediction"] = kind.words(predict_outputs(kind, outputs, encoding.logits), 0, outputs);
        answer["confidence"] = kind.confidences(encoding.logits).front();
    }
    return answer.dump() + '\n';
}

} // namespace eigenscope::run
