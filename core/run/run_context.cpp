#include "core/run/run_context.hpp"

#include "core/base/concerning.hpp"
#include "core/hub/model_hash.hpp"
#include "core/hub/sha256.hpp"
#include "core/run/log.hpp"
#include "core/spec/training.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace eigenscope::run {
namespace {

/// Differs after any change to one of the folder's files.
std::string stamps_in(const std::filesystem::path& folder) {
    std::set<std::string> stamps;
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
        stamps.insert(fmt::format("{}@{}", entry.path().filename().string(), change_stamp(entry.path())));
    }
    return fmt::format("{} {}", folder.string(), fmt::join(stamps, " "));
}

text::Tokenizer resident_tokenizer(Resident& resident, const std::filesystem::path& folder, bool follow) {
    const auto bytes_of = [](const text::Tokenizer& tokenizer) { return 200 * tokenizer.vocabulary_size(); };
    return resident.get(
        fmt::format("tokenizer {} {}", follow, stamps_in(folder)), [&] { return text::Tokenizer(folder, follow); },
        bytes_of);
}

std::size_t bytes_in(const TokenisedRows& rows) {
    std::size_t bytes = 4 * rows.labels.values.values.size();
    for (std::size_t row = 0; row < rows.rows.size(); ++row) {
        // A token is about four letters, an id and a type.
        bytes +=
            256 * (1 + rows.rows[row].columns.size()) + rows.rows[row].text.size() + 9 * rows.tokens[row].ids.size();
    }
    return bytes;
}

} // namespace

TokenisedRows RowSource::tokenise(const store::RowsRef& rows, const std::vector<std::string>& label_names,
                                  const analysis::TaskKind* kind) const {
    TokenisedRows tokenised{.rows = workspace.read_rows(rows),
                            .padded_length = spec::padded_length(configuration.training)};
    if (hub::sha256(store::rows_identity(tokenised.rows)) != rows.hash) {
        throw InputError("{} has changed since the study was launched. Delete it and run the study again",
                         workspace.rows_path(rows).string());
    }
    tokenised.labels = concerning(workspace.rows_path(rows).string() + " is damaged", [&] {
        return store::labels_of(kind != nullptr ? *kind : store::kind_of(configuration.task), tokenised.rows,
                                label_names);
    });
    std::vector<data::Example> examples;
    examples.reserve(tokenised.rows.size());
    for (const auto& row : tokenised.rows) {
        examples.push_back({row.text, row.text_pair});
    }
    tokenised.tokens = tokenizer.encode_all(examples, spec::integer_of(configuration.training, "max_length"), progress);
    return tokenised;
}

RunContext::RunContext(store::Workspace in_workspace, store::RunFolder run_folder, store::RunRecord& run,
                       Heartbeat& run_heartbeat, Resident& worker_resident)
    : workspace(std::move(in_workspace)), folder(std::move(run_folder)), record(run), configuration(run.configuration),
      heartbeat(run_heartbeat), resident(worker_resident),
      tokenizer(resident_tokenizer(resident, workspace.model_folder(configuration.model),
                                   spec::follows_checkpoint(configuration.training))),
      tokenizer_key(stamps_in(workspace.model_folder(configuration.model))) {}

void RunContext::read_tokenizer(const std::filesystem::path& from) {
    tokenizer = resident_tokenizer(resident, from, true);
    tokenizer_key = stamps_in(from);
}

spec::ModelConfig RunContext::model_config() const {
    return spec::read_model_config(workspace.model_folder(configuration.model));
}

TokenisedRows RunContext::tokenise(const store::RowsRef& rows, const std::vector<std::string>& label_names,
                                   const analysis::TaskKind* kind) const {
    const auto key = fmt::format("rows {} {} {}@{} {} {} {} {}", tokenizer_key, tokenizer.is_overruled(), rows.hash,
                                 change_stamp(workspace.rows_path(rows)),
                                 rows.file + ' ' + (kind != nullptr ? kind->name : configuration.task.kind),
                                 label_names, spec::integer_of(configuration.training, "max_length"),
                                 spec::padded_length(configuration.training));
    const RowSource source{workspace, configuration, tokenizer, heartbeat.progress()};
    return resident.get(key, [&] { return source.tokenise(rows, label_names, kind); }, bytes_in);
}

void RunContext::check_weights() const {
    const auto check = [&](const std::filesystem::path& source, const std::vector<std::string>& further_files,
                           const std::string& hash) {
        if (!std::filesystem::is_directory(source)) {
            throw InputError("the model is no longer in {}; run the study again to find it", source.string());
        }
        const auto compute = [&] { return hub::model_hash(source, further_files, heartbeat.progress()); };
        if (resident.get(fmt::format("hash {} {}", stamps_in(source), further_files), compute,
                         [](const std::string& own) { return own.size(); }) != hash) {
            throw InputError("{} has changed since the run was planned; run the study again to get a new run",
                             source.string());
        }
    };
    auto copied = tokenizer.files();
    copied.emplace_back("config.json");
    check(configuration.model.folder, tokenizer.files(), configuration.model.hash);
    for (const auto& name : copied) {
        const auto copy = workspace.model_folder(configuration.model) / name;
        if (read_file(copy) != read_file(std::filesystem::path(configuration.model.folder) / name)) {
            throw InputError("{} has changed since the study was launched. Delete it and run the study again",
                             copy.string());
        }
    }
    for (const int step : configuration.imported ? configuration.imported->steps : std::vector<int>()) {
        check(configuration.imported->checkpoint_folder(step), {},
              record.provenance.at(fmt::format("checkpoint-{}_sha256", step)));
    }
}

void RunContext::record_model(const train::LoadedModel& model) {
    const auto& runtime = model.runtime();
    record.provenance["libtorch"] = runtime.libtorch_version;
    record.provenance["device"] = runtime.device;
    record.provenance["device_name"] = runtime.device_name;
    record.provenance["precision"] = runtime.precision;
    record.provenance["threads"] = std::to_string(runtime.threads);
    const auto& report = model.load_report();
    record.load_report = {{"loaded", report.loaded}, {"ignored", report.ignored}, {"initialised", report.initialised}};
    folder.write(record);
}

std::filesystem::path RunContext::cache_path(std::string_view kind, const std::string& subject) const {
    const auto& provenance = record.provenance;
    const auto key = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", provenance.at("eigenscope"), configuration.model.hash,
                                 provenance.at("device"), provenance.at("precision"),
                                 spec::integer_of(configuration.training, "max_length"), subject);
    const auto* reading = spec::follows_checkpoint(configuration.training) ? "\nfollow_checkpoint" : "";
    return workspace.cache_folder() / kind / (hub::sha256(key + reading).substr(0, 24) + ".h5");
}

bool read_cached(const std::filesystem::path& path, const std::function<void()>& read) {
    try {
        if (std::filesystem::exists(path)) {
            read();
            return true;
        }
    } catch (const InputError& error) {
        log_line(fmt::format("computing again, as {}", error.what()));
    }
    return false;
}

} // namespace eigenscope::run
