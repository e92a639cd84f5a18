#pragma once

#include "core/data/reader.hpp"
#include "core/hub/download.hpp"

#include <string_view>

namespace eigenscope::data {

/// Where one split of a task comes from.
struct CatalogueSplit {
    hub::RemoteFile download;
    /// The split's path inside the download, if the download is an archive.
    std::string member;
    /// Paths under which a user's folder may hold the split, such as "RTE/train.tsv".
    std::vector<std::string> local_names;
};

/// A well-known task of resources/catalogue.toml.
struct CatalogueTask {
    std::string name;
    std::string title;
    /// Who made and labelled the data.
    std::string credit;
    /// The kind of task, as a study file names it; empty for classification.
    std::string kind;
    /// The text and label columns of each form in which the task is published. The first that fits a file is used.
    std::vector<ReadOptions> layouts;
    /// Whether some rows of the form without a header end in further cells, which are not needed.
    bool ragged = false;
    /// The names of the labels, sorted.
    std::vector<std::string> labels;
    /// Maps the spellings in the files, such as "0", to names in `labels`.
    std::map<std::string, std::string> label_aliases;
    /// Replaces `label_aliases` for a version of the task that numbers its classes differently.
    std::map<std::string, std::string> other_label_aliases;
    /// The REPINA paper's metric, by its name in a study file.
    std::string metric;
    /// The class whose F1 is reported.
    std::optional<std::string> positive;
    /// The columns by which the task's authors break scores down, if a file has them.
    std::vector<std::string> breakdown;
    /// The REPINA paper's caps on the number of rows.
    std::optional<std::size_t> train_size;
    std::optional<std::size_t> eval_size;
    /// The keys are "train" and "eval". A task that is only scored has no "train".
    std::map<std::string, CatalogueSplit, std::less<>> splits;
};

const std::vector<CatalogueTask>& catalogue();

/// Ignores case, "-" and "_", so "SST-2" finds "sst2". Returns null if there is no such task.
const CatalogueTask* find_task(std::string_view name);

/// $XDG_CACHE_HOME/eigenscope/data.
std::filesystem::path data_cache_folder();

/// Whether `fetch_split` would download nothing.
bool is_fetched(const CatalogueTask& task, std::string_view split,
                const std::filesystem::path& cache = data_cache_folder());

/// Downloads what the cache lacks, verifies it, and returns the split's path, which may lead into an archive.
std::filesystem::path download_split(const CatalogueTask& task, std::string_view split, const Progress& progress = {},
                                     const std::filesystem::path& cache = data_cache_folder());

/// Downloads the split, and reads it as `read_task_file` does.
Dataset fetch_split(const CatalogueTask& task, std::string_view split, const ReadOptions& options = {},
                    const Progress& progress = {}, const std::filesystem::path& cache = data_cache_folder());

/// Finds the split's file in a user's folder, which is GLUE's root or the task's own folder. Throws InputError, listing
/// the paths that it tried, if there is none.
std::filesystem::path locate_split(const CatalogueTask& task, std::string_view split,
                                   const std::filesystem::path& folder);

/// Reads one of the task's files, using the task's columns unless `options` names others, and renames the labels to the
/// task's names. Labels that do not match the task's are left as they are, with a note.
Dataset read_task_file(const CatalogueTask& task, const std::filesystem::path& path, const ReadOptions& options = {},
                       const Progress& progress = {});

} // namespace eigenscope::data
