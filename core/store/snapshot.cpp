#include "core/store/snapshot.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/spec/splits.hpp"
#include "core/store/hdf5.hpp"
#include "core/store/predictions.hpp"

#include <algorithm>
#include <numeric>

namespace eigenscope::store {
namespace {

using HighFive::Group;

void write_set(Group group, const EmbeddingSet& set) {
    hdf5::write_matrix(group, "cls", set.cls);
    hdf5::write_matrix(group, "mean", set.mean);
    hdf5::write_matrix(group, "embedding", set.embedding);
    hdf5::write_list(group, "label", set.label);
    hdf5::write_list(group, "row", set.row);
    hdf5::write_matrix(group, "logits", set.logits);
    hdf5::write_list(group, "prediction", set.prediction);
    hdf5::write_matrix(group, "target", set.target);
    hdf5::write_matrix(group, "estimate", set.estimate);
    // The names are written on both the group and the dataset that they describe, since readers look in either place.
    const auto write_names = [&](const char* attribute, const char* dataset, const std::vector<std::string>& names) {
        if (group.exist(dataset)) {
            group.createAttribute(attribute, names);
            group.getDataSet(dataset).createAttribute(attribute, names);
        }
    };
    write_names("label_names", "label", set.label_names);
    write_names("logit_names", "logits", set.logit_names);
}

std::vector<std::string> read_names(const Group& group, const std::string& attribute, const std::string& dataset) {
    std::vector<std::string> names;
    const auto read_from = [&](const auto& object) {
        if (names.empty() && object.hasAttribute(attribute) &&
            object.getAttribute(attribute).getSpace().getElementCount() > 0) {
            object.getAttribute(attribute).read(names);
        }
    };
    read_from(group);
    if (group.exist(dataset)) {
        read_from(group.getDataSet(dataset));
    }
    // Fixed-length strings, as NumPy writes them, come padded.
    for (auto& name : names) {
        name.erase(std::min(name.find('\0'), name.size()));
    }
    return names;
}

/// Fills in what people's own files may leave out, and refuses parts that disagree.
void complete_set(EmbeddingSet& set, const std::filesystem::path& path) {
    const auto rows = std::max({set.cls.rows, set.mean.rows, set.label.size()});
    const std::map<std::string, std::size_t> lengths = {
        {"cls", set.cls.rows},       {"mean", set.mean.rows},        {"label", set.label.size()},
        {"row", set.row.size()},     {"logits", set.logits.rows},    {"prediction", set.prediction.size()},
        {"target", set.target.rows}, {"estimate", set.estimate.rows}};
    for (const auto& [name, length] : lengths) {
        if (length != 0 && length != rows) {
            throw InputError("{}: '{}' has {} rows, but the set has {}", path.string(), name, length, rows);
        }
    }
    set.label.resize(rows, -1);
    if (set.row.empty()) {
        set.row.resize(rows);
        std::iota(set.row.begin(), set.row.end(), 0);
    }
    constexpr int most_unnamed_classes = 100'000;
    const bool named = !set.label_names.empty();
    const int classes = named ? static_cast<int>(set.label_names.size()) : most_unnamed_classes;
    for (const int label : set.label) {
        if (label < -1 || label >= classes) {
            throw InputError("{}: the label {} is not −1 or an index from 0 to {}", path.string(), label, classes - 1);
        }
        while (std::ssize(set.label_names) <= label) {
            set.label_names.push_back(std::to_string(set.label_names.size()));
        }
    }
}

EmbeddingSet read_set(const Group& group, bool with_vectors, const std::filesystem::path& path) {
    EmbeddingSet set{.label = hdf5::read_list<int>(group, "label"),
                     .label_names = read_names(group, "label_names", "label"),
                     .row = hdf5::read_list<std::int64_t>(group, "row"),
                     .logits = hdf5::read_matrix(group, "logits"),
                     .logit_names = read_names(group, "logit_names", "logits"),
                     .prediction = hdf5::read_list<int>(group, "prediction")};
    // People's own files may use these names for anything.
    if (group.exist("spectra")) {
        set.target = hdf5::read_matrix(group, "target");
        set.estimate = hdf5::read_matrix(group, "estimate");
    }
    if (with_vectors) {
        set.cls = hdf5::read_matrix(group, "cls");
        set.mean = hdf5::read_matrix(group, "mean");
    }
    complete_set(set, path);
    return set;
}

void write_spectra(Group group, const std::vector<LayerSpectrum>& spectra) {
    const auto write_field = [&]<typename Field>(const char* name, Field LayerSpectrum::* field) {
        std::vector<Field> by_layer;
        by_layer.reserve(spectra.size());
        for (const auto& spectrum : spectra) {
            by_layer.push_back(spectrum.*field);
        }
        hdf5::write_list(group, name, by_layer);
    };
    write_field("gram", &LayerSpectrum::gram);
    write_field("centred", &LayerSpectrum::centred);
    write_field("mean_norm", &LayerSpectrum::mean_norm);
    write_field("cka", &LayerSpectrum::cka);
    std::map<std::string, std::vector<double>> by_name;
    for (const auto& spectrum : spectra) {
        for (const auto& [name, value] : spectrum.measures) {
            by_name[name].push_back(value);
        }
    }
    for (const auto& [name, by_layer] : by_name) {
        hdf5::write_list(group, "measures/" + name, by_layer);
    }
}

std::vector<LayerSpectrum> read_spectra(const Group& group) {
    std::vector<LayerSpectrum> spectra;
    const auto read_field = [&]<typename Field>(const char* name, Field LayerSpectrum::* field) {
        auto by_layer = hdf5::read_list<Field>(group, name);
        spectra.resize(std::max(spectra.size(), by_layer.size()));
        for (std::size_t layer = 0; layer < by_layer.size(); ++layer) {
            spectra[layer].*field = std::move(by_layer[layer]);
        }
    };
    read_field("gram", &LayerSpectrum::gram);
    read_field("centred", &LayerSpectrum::centred);
    read_field("mean_norm", &LayerSpectrum::mean_norm);
    read_field("cka", &LayerSpectrum::cka);
    for (const auto& name :
         group.exist("measures") ? group.getGroup("measures").listObjectNames() : std::vector<std::string>()) {
        const auto by_layer = hdf5::read_list<double>(group, "measures/" + name);
        for (std::size_t layer = 0; layer < std::min(by_layer.size(), spectra.size()); ++layer) {
            spectra[layer].measures[name] = by_layer[layer];
        }
    }
    return spectra;
}

std::vector<std::string> group_names(const HighFive::File& file) {
    auto names = file.listObjectNames();
    std::erase_if(names, [&](const auto& name) { return file.getObjectType(name) != HighFive::ObjectType::Group; });
    return names;
}

Group named_group(const HighFive::File& file, const std::string& name) {
    if (!file.exist(name)) {
        throw InputError("{}: {}", file.getName(), unknown_name_message("split", name, group_names(file)));
    }
    return file.getGroup(name);
}

Group default_set_group(const HighFive::File& file) {
    const auto groups = group_names(file);
    if (file.exist("cls") || groups.empty()) {
        return file.getGroup("/");
    }
    if (groups.size() > 1 && !file.exist(spec::eval_split)) {
        throw InputError("{} holds several groups; name one of {}", file.getName(), join(groups));
    }
    return file.getGroup(groups.size() == 1 ? groups.front() : spec::eval_split);
}

void read_snapshot_file(const std::filesystem::path& path, const std::function<void(const HighFive::File&)>& read) {
    hdf5::read_file(path, [&](const HighFive::File& file) {
        hdf5::require_attribute(file, "step", "snapshot");
        read(file);
    });
}

} // namespace

void write_snapshot(const std::filesystem::path& path, int step, const Snapshot& snapshot) {
    hdf5::write_file(path, [&](HighFive::File& file) {
        file.createAttribute("step", step);
        for (const auto& [name, split] : snapshot) {
            auto group = file.createGroup(name);
            write_set(group, split.set);
            hdf5::write_list(group, "index", split.index);
            hdf5::write_list(group, "probe", split.probe);
            hdf5::write_matrix(group, "centres", split.centres);
            hdf5::write_matrix(group, "pairs", split.pairs);
            write_spectra(group.createGroup("spectra/cls"), split.cls_spectra);
            write_spectra(group.createGroup("spectra/mean"), split.mean_spectra);
            for (const auto& [layer, vectors] : split.layers) {
                auto layer_group = group.createGroup(fmt::format("layers/{}", layer));
                hdf5::write_matrix(layer_group, "cls", vectors.cls);
                hdf5::write_matrix(layer_group, "mean", vectors.mean);
            }
        }
    });
}

std::vector<std::string> snapshot_splits(const std::filesystem::path& path) {
    std::vector<std::string> names;
    read_snapshot_file(path, [&](const HighFive::File& file) { names = group_names(file); });
    return names;
}

Predictions read_predictions(const std::filesystem::path& snapshot, const spec::SplitName& split) {
    Predictions read;
    read_snapshot_file(snapshot,
                       [&](const HighFive::File& file) { read = hdf5::read_predictions(named_group(file, split)); });
    return read;
}

SplitSnapshot read_snapshot(const std::filesystem::path& path, const spec::SplitName& split, SnapshotParts parts) {
    SplitSnapshot snapshot;
    read_snapshot_file(path, [&](const HighFive::File& file) {
        const auto group = named_group(file, split);
        snapshot = {.set = read_set(group, parts != SnapshotParts::without_vectors, path),
                    .index = hdf5::read_list<std::int64_t>(group, "index"),
                    .probe = hdf5::read_list<std::int64_t>(group, "probe"),
                    .centres = hdf5::read_matrix(group, "centres"),
                    .cls_spectra = read_spectra(group.getGroup("spectra/cls")),
                    .mean_spectra = read_spectra(group.getGroup("spectra/mean"))};
        if (parts != SnapshotParts::without_vectors) {
            snapshot.pairs = hdf5::read_matrix(group, "pairs");
        }
        if (parts == SnapshotParts::all && group.exist("layers")) {
            for (const auto& name : group.getGroup("layers").listObjectNames()) {
                const auto layer_group = group.getGroup("layers/" + name);
                snapshot.layers[static_cast<int>(parse_integer(name).value_or(0))] = {
                    hdf5::read_matrix(layer_group, "cls"), hdf5::read_matrix(layer_group, "mean")};
            }
        }
    });
    return snapshot;
}

std::map<std::string, Matrix> read_label_centres(const std::filesystem::path& path) {
    std::map<std::string, Matrix> centres;
    read_snapshot_file(path, [&](const HighFive::File& file) {
        for (const auto& name : group_names(file)) {
            centres[name] = hdf5::read_matrix(file.getGroup(name), "centres");
        }
    });
    return centres;
}

void write_embedding_set(const std::filesystem::path& path, const EmbeddingSet& set) {
    hdf5::write_file(path, [&](HighFive::File& file) { write_set(file.getGroup("/"), set); });
}

EmbeddingSet read_embedding_set(const std::filesystem::path& path, const std::string& group) {
    EmbeddingSet set;
    hdf5::read_file(path, [&](const HighFive::File& file) {
        set = read_set(group.empty() ? default_set_group(file) : named_group(file, group), true, path);
    });
    if (set.cls.empty()) {
        throw InputError("{} holds no vectors: an embedding set needs the n × d dataset 'cls'", path.string());
    }
    return set;
}

bool holds_embeddings(const std::filesystem::path& path) {
    bool holds = false;
    try {
        hdf5::read_file(path, [&](const HighFive::File& file) { holds = file.exist("cls") && file.exist("mean"); });
    } catch (const InputError&) {
        return false;
    }
    return holds;
}

} // namespace eigenscope::store
