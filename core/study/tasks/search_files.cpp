#include "core/study/tasks/search_files.hpp"

#include "core/base/error.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/retrieval/beir.hpp"
#include "core/spec/splits.hpp"

#include <fmt/format.h>

namespace eigenscope::study {
namespace {

std::shared_ptr<const LabelledData> read_queries(const std::filesystem::path& path, const TaskEntry& entry,
                                                 bool for_training, const Progress& progress) {
    auto columns = entry.columns;
    columns.from_study = true;
    const bool has_groups = for_training && !entry.group_by.empty();
    if (has_groups) {
        columns.keep.push_back(entry.group_by);
    }
    const auto beir = data::find_beir_files(path, for_training);
    if (beir && has_groups) {
        throw InputError("group_by names a column, and a BEIR folder has none; remove it");
    }
    const auto set = std::make_shared<const data::RetrievalSet>(
        data::read_retrieval_set(beir ? beir->qrels : path, columns, progress));
    for (const auto& note : set->notes) {
        progress.note(fmt::format("{}: {}", (beir ? beir->qrels : path).filename().string(), note));
    }
    const auto& kind = kind_of(entry);
    LabelledData queries{.dataset = {.format = set->format, .text_columns = set->text_columns, .kind = kind.name},
                         .label_names = {kind.single_output},
                         .labels = std::vector<int>(set->queries.size()),
                         .search = set};
    for (const data::Query& query : set->queries) {
        queries.dataset.examples.push_back({.text = query.text, .label = spec::relevance_text(query.judgements)});
        queries.dataset.columns[query_group].push_back(data::folded(query.text));
        if (!beir) {
            for (const auto& [name, cell] : set->rows.at(query.text).columns) {
                queries.dataset.columns[name].push_back(cell);
            }
        }
    }
    return std::make_shared<const LabelledData>(std::move(queries));
}

} // namespace

std::filesystem::path catalogue_file(const data::CatalogueTask& known, std::string_view split, const StudyFile& study,
                                     const Progress& progress) {
    return study.data_folder.empty() ? data::download_split(known, split, progress)
                                     : data::locate_split(known, split, study.data_folder);
}

TaskData read_search_task(const TaskEntry& entry, const data::CatalogueTask* known, const StudyFile& study,
                          const Progress& progress) {
    const auto& kind = kind_of(entry);
    TaskData task{.entry = entry,
                  .kind = &kind,
                  .metric = entry.metric.empty() ? kind.metrics.front().name : entry.metric,
                  .eval_size = entry.eval_size};
    const auto path_of = [&](const std::string& stated, const spec::SplitName& split) {
        return known != nullptr ? catalogue_file(*known, split, study, progress) : std::filesystem::path(stated);
    };
    const auto train = path_of(entry.train, spec::train_split);
    // A BEIR folder has its evaluation queries too.
    const bool is_whole_folder = known == nullptr && entry.eval.empty() && !entry.eval_fraction;
    if (!train.empty()) {
        task.train = read_queries(train, entry, true, progress);
    } else if (entry.eval_fraction) {
        throw InputError("eval_fraction splits the train file, but there is none");
    }
    if (is_whole_folder && (!data::find_beir_files(train) ||
                            data::find_beir_files(train)->qrels == data::find_beir_files(train, true)->qrels)) {
        throw InputError(R"(it has no evaluation queries; add eval = "FILE", or eval_fraction = 0.2 to split train)");
    }
    task.eval = entry.eval_fraction ? task.train
                                    : read_queries(is_whole_folder ? train : path_of(entry.eval, spec::eval_split),
                                                   entry, false, progress);
    task.entry.group_by = entry.group_by.empty() ? query_group : entry.group_by;
    return task;
}

} // namespace eigenscope::study
