#include "core/run/models/model_check.hpp"

#include "core/base/error.hpp"
#include "core/hub/model_hash.hpp"
#include "core/hub/sha256.hpp"

namespace eigenscope::run {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view copy_prefix = "model/";

void check_folder(const fs::path& folder, const std::vector<std::string>& further_files, const std::string& hash,
                  const Progress& progress) {
    if (!fs::is_directory(folder)) {
        throw InputError("the model is no longer in {}; run the study again to find it", folder.string());
    }
    if (hub::model_hash(folder, further_files, progress) != hash) {
        throw InputError("{} has changed since the run was planned; run the study again to get a new run",
                         folder.string());
    }
}

std::vector<std::string> copied_files(const text::Tokenizer& tokenizer) {
    auto names = tokenizer.files();
    names.emplace_back("config.json");
    return names;
}

[[noreturn]] void refuse_copy(const fs::path& copy) {
    throw InputError("{} has changed since the study was launched. Delete it and run the study again", copy.string());
}

} // namespace

void check_pretrained(const store::Workspace& workspace, const store::RunRecord& run, const text::Tokenizer& tokenizer,
                      const Progress& progress) {
    const auto& model = run.configuration.model;
    check_folder(model.folder, tokenizer.files(), model.hash, progress);
    for (const auto& name : copied_files(tokenizer)) {
        const auto copy = workspace.model_folder(model) / name;
        if (read_file(copy) != read_file(fs::path(model.folder) / name)) {
            refuse_copy(copy);
        }
    }
}

void check_imported(const store::RunRecord& run, int step, const Progress& progress) {
    check_folder(run.configuration.imported->checkpoint_folder(step), {},
                 run.provenance.at(fmt::format("checkpoint-{}_sha256", step)), progress);
}

void note_model_copy(const store::Workspace& workspace, store::RunRecord& run, const text::Tokenizer& tokenizer) {
    for (const auto& name : copied_files(tokenizer)) {
        run.provenance[std::string(copy_prefix) + name] =
            hub::sha256(read_file(workspace.model_folder(run.configuration.model) / name));
    }
}

void check_model_copy(const store::Workspace& workspace, const store::RunRecord& run) {
    for (const auto& [key, hash] : run.provenance) {
        const auto copy = workspace.model_folder(run.configuration.model) / fs::path(key).filename();
        if (key.starts_with(copy_prefix) && hub::sha256(read_file(copy)) != hash) {
            refuse_copy(copy);
        }
    }
}

} // namespace eigenscope::run
