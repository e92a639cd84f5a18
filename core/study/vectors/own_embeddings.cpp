#include "core/study/vectors/own_embeddings.hpp"

#include "core/analysis/neighbours.hpp"
#include "core/analysis/stats/scores.hpp"
#include "core/base/concerning.hpp"
#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/base/strings.hpp"
#include "core/data/labels/label_file.hpp"
#include "core/data/labels/labels.hpp"
#include "core/data/vector_file.hpp"
#include "core/snapshot/writer.hpp"
#include "core/spec/splits.hpp"
#include "core/study/vectors/embedding_files.hpp"

#include <algorithm>
#include <numeric>

namespace eigenscope::study {
namespace {

namespace fs = std::filesystem;

std::vector<store::Row> bare_rows(const store::EmbeddingSet& set) {
    std::vector<store::Row> rows(set.label.size());
    for (std::size_t index = 0; index < rows.size(); ++index) {
        rows[index] = {.row = set.row[index], .label = set.label[index] >= 0 ? set.label_names[set.label[index]] : ""};
    }
    return rows;
}

void add_texts(std::vector<store::Row>& rows, const fs::path& path, const data::Dataset& table) {
    if (table.examples.size() != rows.size()) {
        throw InputError("{} has {}, but the embeddings have {}", path.string(), counted(table.examples.size(), "row"),
                         rows.size());
    }
    for (std::size_t index = 0; index < rows.size(); ++index) {
        rows[index].text = table.examples[index].text;
        rows[index].text_pair = table.examples[index].text_pair;
        for (const auto& [name, cells] : table.columns) {
            rows[index].columns[name] = cells[index];
        }
    }
}

/// The file may hold labels, texts or both.
void add_table(std::vector<store::Row>& rows, const fs::path& path, std::vector<std::string>& notes,
               const Progress& progress) {
    const data::LabelFile file = data::read_label_file(path, rows.size());
    notes.insert(notes.end(), file.notes.begin(), file.notes.end());
    for (std::size_t index = 0; index < file.labels.size(); ++index) {
        rows[index].label = file.labels[index];
    }
    if (!file.labels.empty() && !file.column) {
        return;
    }
    try {
        data::Dataset table = data::read_dataset(path, {.ignore_labels = true}, progress);
        table.columns.erase(file.column.value_or(""));
        add_texts(rows, path, table);
        std::ranges::copy_if(table.notes, std::back_inserter(notes),
                             [&](const std::string& note) { return std::ranges::count(file.notes, note) == 0; });
    } catch (const InputError& error) {
        if (file.labels.empty()) {
            throw;
        }
        notes.push_back(fmt::format("The rows are shown without texts. {}", error.what()));
    }
}

void relabel(store::EmbeddingSet& set, const std::vector<store::Row>& rows) {
    std::vector<std::string> labels(rows.size());
    std::ranges::transform(rows, labels.begin(), &store::Row::label);
    set_labels(set, labels);
}

/// `eigenscope embed` writes logits, but no predictions.
void predict_from_logits(store::EmbeddingSet& set) {
    if (!set.prediction.empty() || set.logits.empty() || set.logit_names.size() != set.logits.columns) {
        return;
    }
    const data::LabelIndex labels(set.label_names);
    for (const int output : analysis::predicted_classes(set.logits)) {
        set.prediction.push_back(labels.find(set.logit_names.at(output)).value_or(-1));
    }
}

/// Every row is a probe row.
store::Snapshot snapshot_of(store::EmbeddingSet set, const fs::path& file) {
    concerning(file.string(), [&] {
        analysis::require_finite(set.cls);
        analysis::require_finite(set.mean);
    });
    std::vector<std::int64_t> all(set.label.size());
    std::iota(all.begin(), all.end(), 0);
    store::Snapshot opened;
    opened[spec::eval_split] = {.set = std::move(set), .index = all, .probe = all};
    return opened;
}

/// The same files give the same folder, and changed files give another.
fs::path import_folder(const std::vector<fs::path>& files, const fs::path& parent) {
    std::uint64_t hash = 0;
    for (const fs::path& file : files) {
        hash = derive_seed(hash, fs::absolute(file).string(), change_stamp(file));
    }
    return parent / fmt::format("{}-{:08x}", store::file_name_for(files.front().stem().string()), hash >> 32);
}

} // namespace

bool is_embedding_file(const fs::path& path) {
    return is_hdf5(path) || data::starts_with_vectors(path);
}

store::Workspace import_embeddings(const std::vector<fs::path>& files, const fs::path& parent,
                                   const Progress& progress) {
    std::vector<fs::path> sets = files;
    const auto tables = std::ranges::stable_partition(sets, is_embedding_file);
    if (tables.size() == sets.size() || tables.size() > 1) {
        throw InputError(
            "choose embeddings as HDF5, .npy, .npz or lines of numbers, and at most one file of their texts "
            "and labels");
    }
    const fs::path folder = import_folder(sets, parent);
    std::vector<store::Row> rows;
    store::Snapshot first;
    const bool has_several = sets.size() - tables.size() > 1;
    store::RunRecord run{{.method = "embeddings"}, {.status = store::Status::finished}};
    const Progress noting{.on_note = [&](std::string_view note) { run.notes.emplace_back(note); }};
    store::StudyRecord study{.name = "Embeddings", .conditions = {{.task = "embeddings"}}};
    for (const fs::path& file : std::ranges::subrange(sets.begin(), tables.begin())) {
        progress.advance("Reading " + file.filename().string(), study.runs.size(), sets.size() - tables.size());
        store::EmbeddingSet set = eigenscope::study::read_embeddings(file, {}, {}, {}, noting);
        if (rows.empty()) {
            rows = bare_rows(set);
            for (const fs::path& table : tables) {
                add_table(rows, table, run.notes, progress);
            }
        }
        if (!std::ranges::equal(set.row, rows, {}, {}, &store::Row::row)) {
            throw InputError("{} does not hold the same {} as {}; open them one at a time", file.string(),
                             counted(rows.size(), "row"), sets.front().string());
        }
        relabel(set, rows);
        predict_from_logits(set);
        run.id = fmt::format("set{}", study.runs.size() + 1);
        run.provenance = {{"file", fs::absolute(file).string()}};
        run.origin = {.kind = store::RunOrigin::Kind::opened,
                      .compared_with = has_several ? "set1" : "",
                      .cls_only = set.mean.empty()};
        run.configuration.model.hidden_size = set.cls.columns;
        run.configuration.task.splits[spec::eval_split] = {{"rows.jsonl", "", rows.size()}, set.label_names};
        const store::RunFolder own(folder / "runs" / run.id);
        store::Snapshot later;
        store::Snapshot& opened = study.runs.empty() ? first : later;
        opened = snapshot_of(std::move(set), file);
        snapshot::Writer(own, run.configuration).write(0, opened, has_several ? &first : nullptr, progress);
        own.write(run);
        const std::string name = file.stem().string();
        study.series.push_back(std::ranges::count(study.series, name) > 0 ? name + " (" + run.id + ")" : name);
        study.runs.push_back({.id = run.id, .series = study.series.back()});
    }
    store::Workspace workspace = store::Workspace::create(folder);
    store::write_rows_file(workspace.rows_path(run.configuration.task.splits[spec::eval_split].rows), rows);
    workspace.write_study(study);
    return workspace;
}

} // namespace eigenscope::study
