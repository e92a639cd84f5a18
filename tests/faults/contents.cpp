#include "tests/faults/contents.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/hub/sha256.hpp"

#include <hdf5.h>
#include <nlohmann/json.hpp>

#include <set>

namespace eigenscope::test {
namespace {

/// An HDF5 identifier of any kind, closed with this object.
class Hdf5Id {
public:
    explicit Hdf5Id(hid_t id) : id_(id) {
        if (id < 0) {
            throw std::runtime_error("an HDF5 call failed");
        }
    }
    ~Hdf5Id() { H5Idec_ref(id_); }
    Hdf5Id(const Hdf5Id&) = delete;
    Hdf5Id& operator=(const Hdf5Id&) = delete;

    hid_t operator*() const { return id_; }

private:
    hid_t id_;
};

herr_t collect_dataset(hid_t /*root*/, const char* name, const H5O_info2_t* info, void* names) {
    if (info->type == H5O_TYPE_DATASET) {
        static_cast<std::vector<std::string>*>(names)->emplace_back(name);
    }
    return 0;
}

void add_record(Parts& parts, const std::string& name, const std::string& text) {
    auto record = nlohmann::json::parse(text);
    for (const auto* key : {"provenance", "configuration", "training_seconds"}) {
        record.erase(key);
    }
    // The size of events.jsonl depends on the digits of the times in it.
    record["files"]["events.jsonl"] = 0;
    for (const auto& [key, value] : record.items()) {
        parts[name + ':' + key] = value.dump();
    }
}

void add_events(Parts& parts, const std::string& name, const std::string& text) {
    for (int number = 1; const auto& line : split(trimmed(text), '\n')) {
        auto event = nlohmann::json::parse(line);
        event.erase("seconds");
        parts[fmt::format("{}:{:05}", name, number++)] = event.dump();
    }
}

} // namespace

Parts datasets_of(const std::filesystem::path& file) {
    const Hdf5Id root(H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
    std::vector<std::string> names;
    H5Ovisit3(*root, H5_INDEX_NAME, H5_ITER_INC, collect_dataset, &names, H5O_INFO_BASIC);
    Parts parts;
    for (const auto& name : names) {
        const Hdf5Id dataset(H5Dopen2(*root, name.c_str(), H5P_DEFAULT));
        const Hdf5Id type(H5Dget_type(*dataset));
        const Hdf5Id space(H5Dget_space(*dataset));
        std::string bytes(H5Sget_simple_extent_npoints(*space) * H5Tget_size(*type), '\0');
        if (H5Dread(*dataset, *type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()) < 0) {
            throw std::runtime_error("cannot read " + name + " of " + file.string());
        }
        parts[name] = hub::sha256(bytes);
    }
    return parts;
}

Parts results_in(const std::filesystem::path& workspace) {
    Parts parts;
    for (const auto& [name, content] : files_under(workspace / "runs")) {
        if (name.ends_with(".h5")) {
            for (const auto& [dataset, hash] : datasets_of(workspace / "runs" / name)) {
                parts[name + ':' + dataset] = hash;
            }
        } else if (name.ends_with("/run.json")) {
            add_record(parts, name, content);
        } else if (name.ends_with("/events.jsonl")) {
            add_events(parts, name, content);
        } else {
            parts[name];
        }
    }
    return parts;
}

Parts files_under(const std::filesystem::path& folder) {
    Parts files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file()) {
            files[entry.path().lexically_relative(folder)] = read_file(entry.path());
        }
    }
    return files;
}

std::string differences(const Parts& first, const Parts& second) {
    std::set<std::string> differing;
    for (const auto& [own, other] : {std::pair(&first, &second), {&second, &first}}) {
        for (const auto& [name, content] : *own) {
            if (!other->contains(name) || other->at(name) != content) {
                differing.insert(name);
            }
        }
    }
    std::vector names(differing.begin(), differing.end());
    names.resize(std::min<std::size_t>(names.size(), 8));
    return join(names);
}

int hdf5_version(const std::filesystem::path& file) {
    const Hdf5Id root(H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
    int version = 0;
    if (H5Aexists(*root, "format_version") > 0) {
        H5Aread(*Hdf5Id(H5Aopen(*root, "format_version", H5P_DEFAULT)), H5T_NATIVE_INT, &version);
    }
    return version;
}

void set_hdf5_version(const std::filesystem::path& file, int version) {
    const Hdf5Id root(H5Fopen(file.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
    H5Awrite(*Hdf5Id(H5Aopen(*root, "format_version", H5P_DEFAULT)), H5T_NATIVE_INT, &version);
}

void write_foreign_hdf5(const std::filesystem::path& file) {
    const Hdf5Id root(H5Fcreate(file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    const Hdf5Id group(H5Gcreate2(*root, "temperatures", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

} // namespace eigenscope::test
