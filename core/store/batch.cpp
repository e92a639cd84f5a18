#include "core/store/batch.hpp"

#include "core/base/audience.hpp"
#include "core/store/json.hpp"
#include "core/store/migration.hpp"

#include <algorithm>

namespace eigenscope::store {

namespace fs = std::filesystem;

constexpr std::string_view batch_remedy = "Cancel the Slurm job of that name, delete the file, and run the study again";

STORED_FIELDS(Batch, name, cluster, job, study, runs, wants_gpu)
STORED_FIELDS(Submission, study, source, fingerprint)

fs::path SlurmFolder::record_path(std::string_view kind, const std::string& name) const {
    return path_ / kind / (file_name_for(name) + ".json");
}

fs::path SlurmFolder::attendance_path(const std::string& study) const {
    return record_path("studies", study).replace_extension(".lock");
}

fs::path SlurmFolder::log_path(const std::string& batch, std::size_t index) const {
    return logs_path() / fmt::format("{}-{}.log", file_name_for(batch), index);
}

bool SlurmFolder::has_batches() const {
    std::error_code missing;
    return !fs::is_empty(path_ / "batches", missing) && !missing;
}

std::vector<Batch> SlurmFolder::read_batches() const {
    std::vector<Batch> batches;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(path_ / "batches", missing)) {
        if (entry.path().extension() == ".json") {
            batches.push_back(read_versioned<Batch>(entry.path(), batch_remedy));
        }
    }
    std::ranges::sort(batches, {}, &Batch::name);
    return batches;
}

std::optional<Batch> SlurmFolder::read_batch(const std::string& name) const {
    const auto path = record_path("batches", name);
    return fs::exists(path) ? std::optional(read_versioned<Batch>(path, batch_remedy)) : std::nullopt;
}

void SlurmFolder::write_batch(const Batch& batch) const {
    write_public_file(record_path("batches", batch.name), json_text(with_version(batch), 2) + '\n');
}

void SlurmFolder::remove_batch(const std::string& name) const {
    fs::remove(record_path("batches", name));
}

std::optional<Submission> SlurmFolder::read_submission(const std::string& study) const {
    const auto path = record_path("studies", study);
    if (!fs::exists(path)) {
        return std::nullopt;
    }
    int version = 0;
    auto submission = read_versioned<Submission>(path, "Delete it, and run the study again", &version);
    if (version == 1) {
        submission.source = upgraded_source(submission.source);
    }
    return submission;
}

void SlurmFolder::write_submission(const Submission& submission) const {
    write_public_file(record_path("studies", submission.study), json_text(with_version(submission), 2) + '\n');
}

void SlurmFolder::remove_submission(const std::string& study) const {
    fs::remove(record_path("studies", study));
}

} // namespace eigenscope::store
