#include "core/study/vectors/embedding_files.hpp"

#include "core/base/strings.hpp"
#include "core/data/labels/label_file.hpp"
#include "core/data/labels/labels.hpp"
#include "core/data/vector_file.hpp"

#include <algorithm>
#include <fstream>
#include <numeric>

namespace eigenscope::study {

namespace fs = std::filesystem;

namespace {

void pass_on(const std::vector<std::string>& notes, const fs::path& file, const Progress& progress) {
    for (const auto& note : notes) {
        progress.note(fmt::format("{}: {}", file.filename().string(), note));
    }
}

/// Returns false if the file holds no classes.
bool add_labels(store::EmbeddingSet& set, const fs::path& path, const data::ReadOptions& reading,
                const Progress& progress) {
    const auto file = data::read_label_file(path, set.label.size(), reading);
    pass_on(file.notes, path, progress);
    if (!file.labels.empty()) {
        set_labels(set, file.labels);
    }
    return !file.labels.empty();
}

} // namespace

bool is_hdf5(const fs::path& path) {
    constexpr std::string_view signature = "\x89HDF";
    std::string start(signature.size(), '\0');
    std::error_code absent;
    // A pipe cannot be read twice.
    if (fs::is_regular_file(path, absent)) {
        std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    }
    const auto extension = ascii_lower(path.extension().string());
    return start == signature || extension == ".h5" || extension == ".hdf5";
}

void set_labels(store::EmbeddingSet& set, const std::vector<std::string>& labels) {
    const auto earlier = std::exchange(set.label_names, data::ordered_labels(labels));
    const data::LabelIndex names(set.label_names);
    for (int& predicted : set.prediction) {
        predicted = predicted >= 0 ? names.find(earlier.at(predicted)).value_or(-1) : -1;
    }
    std::ranges::transform(labels, set.label.begin(),
                           [&](const auto& label) { return names.find(label).value_or(-1); });
}

store::EmbeddingSet read_embeddings(const fs::path& path, const std::string& split, const fs::path& labels,
                                    const data::ReadOptions& reading, const Progress& progress) {
    store::EmbeddingSet set;
    if (is_hdf5(path)) {
        set = store::read_embedding_set(path, split);
    } else if (!split.empty()) {
        throw InputError("{} is no snapshot, so it has no split '{}'", path.string(), split);
    } else {
        auto file = data::read_vector_file(path);
        pass_on(file.notes, path, progress);
        set.cls = std::move(file.vectors);
        set.label.assign(set.cls.rows, -1);
        set.row.resize(set.cls.rows);
        std::iota(set.row.begin(), set.row.end(), 0);
        if (file.labels && labels.empty()) {
            try {
                if (add_labels(set, *file.labels, reading, progress)) {
                    pass_on({fmt::format("Took the array '{}' as the labels.", file.labels->stem().string())}, path,
                            progress);
                }
            } catch (const InputError& error) {
                // The user did not ask for these labels, so failing to read them is no error.
                progress.note(fmt::format("Going on without labels. {}", error.what()));
            }
        }
    }
    if (!labels.empty() && !add_labels(set, labels, reading, progress)) {
        progress.note(fmt::format("Going on without labels from {}", labels.string()));
    }
    return set;
}

} // namespace eigenscope::study
