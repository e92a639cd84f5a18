#include "core/run/run_context.hpp"

#include "core/hub/sha256.hpp"
#include "core/run/models/model_check.hpp"
#include "core/spec/training.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace eigenscope::run {
namespace {

/// Returns a string that changes whenever one of the folder's files does.
std::string stamps_in(const std::filesystem::path& folder) {
    std::set<std::string> stamps;
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
        stamps.insert(fmt::format("{}@{}", entry.path().filename().string(), change_stamp(entry.path())));
    }
    return fmt::format("{} {}", folder.string(), fmt::join(stamps, " "));
}

text::Tokenizer cached_tokenizer(WorkerCache& worker_cache, const std::filesystem::path& folder, bool follow) {
    const auto bytes_of = [](const text::Tokenizer& tokenizer) { return 200 * tokenizer.vocabulary_size(); };
    return worker_cache.get(
        fmt::format("tokenizer {} {}", follow, stamps_in(folder)), [&] { return text::Tokenizer(folder, follow); },
        bytes_of);
}

std::size_t bytes_in(const TokenisedRows& rows) {
    std::size_t bytes = 4 * rows.labels.values.values.size();
    for (const store::Row& row : rows.rows) {
        bytes += 256 * (1 + row.columns.size()) + row.text.size();
    }
    for (const spec::Tokens& text : rows.tokens) {
        // A token takes about nine bytes: four letters, an id and a type id.
        bytes += 9 * text.ids.size();
    }
    return bytes;
}

} // namespace

std::string embedding_key(const store::TaskSettings& task) {
    const auto& own = task.embedding;
    return own ? fmt::format("\n{:?} {:?} {} {} {} {} {}", own->query_prompt, own->document_prompt, own->pooling,
                             own->normalised, own->max_length, own->query_length, own->modules)
               : "";
}

TokenisedRows RowSource::tokenise(const store::RowsRef& rows, const LabelNames& label_names) const {
    TokenisedRows tokenised{{workspace.read_rows(rows)}, {}, spec::padded_length(configuration.training)};
    if (label_names) {
        tokenised.labels = store::labels_in(workspace.rows_path(rows), store::kind_of(configuration.task),
                                            tokenised.rows, *label_names);
    }
    std::vector<data::Example> examples;
    examples.reserve(tokenised.rows.size());
    const auto* embedding = label_names && configuration.task.embedding ? &*configuration.task.embedding : nullptr;
    for (const auto& row : tokenised.rows) {
        examples.push_back(embedding != nullptr ? data::Example{embedding->query_prompt + row.text}
                                                : data::Example{row.text, row.text_pair});
    }
    const int length = embedding != nullptr ? embedding->length_of(spec::Side::first)
                                            : spec::integer_of(configuration.training, "max_length");
    tokenised.tokens = tokenizer.encode_all(examples, length, progress);
    return tokenised;
}

RunContext::RunContext(store::Workspace in_workspace, store::RunFolder run_folder, store::RunRecord& run,
                       store::Heartbeat& run_heartbeat, WorkerCache& shared_cache)
    : workspace(std::move(in_workspace)), folder(std::move(run_folder)), record(run), configuration(run.configuration),
      heartbeat(run_heartbeat), worker_cache(shared_cache),
      tokenizer(cached_tokenizer(worker_cache, workspace.model_folder(configuration.model),
                                 spec::follows_checkpoint(configuration.training))),
      tokenizer_key(stamps_in(workspace.model_folder(configuration.model))) {}

void RunContext::read_tokenizer(const std::filesystem::path& from) {
    tokenizer = cached_tokenizer(worker_cache, from, true);
    tokenizer_key = stamps_in(from);
}

spec::ModelConfig RunContext::model_config() const {
    return spec::read_model_config(workspace.model_folder(configuration.model));
}

TokenisedRows RunContext::tokenise(const store::RowsRef& rows, const LabelNames& label_names) const {
    const auto key = fmt::format(
        "rows {} {} {}@{} {} {} {} {}", tokenizer_key, tokenizer.is_overruled(), rows.hash,
        change_stamp(workspace.rows_path(rows)),
        rows.file + ' ' + (label_names ? configuration.task.kind + embedding_key(configuration.task) : ""),
        label_names.value_or(std::vector<std::string>()), spec::integer_of(configuration.training, "max_length"),
        spec::padded_length(configuration.training));
    const RowSource source{workspace, configuration, tokenizer, heartbeat.progress()};
    return worker_cache.get(key, [&] { return source.tokenise(rows, label_names); }, bytes_in);
}

TokenisedRows RunContext::training_rows() const {
    const store::TaskSettings& task = configuration.task;
    if (!task.embedding) {
        return tokenise(task.train, task.outputs);
    }
    const auto key = fmt::format("pairs {} {} {}@{} {}{}", tokenizer_key, tokenizer.is_overruled(), task.train.file,
                                 change_stamp(workspace.rows_path(task.train)), task.kind, embedding_key(task));
    const RowSource source{workspace, configuration, tokenizer, heartbeat.progress()};
    return worker_cache.get(key, [&] { return source.tokenise_pairs(); }, bytes_in);
}

void RunContext::check_weights() const {
    // A worker checks a folder once for as long as its files stay the same.
    const auto once = [&](const std::string& key, const std::function<void()>& check) {
        const auto checked = [&] {
            check();
            return true;
        };
        worker_cache.get("checked " + key, checked, [&](bool /*checked*/) { return key.size(); });
    };
    once(fmt::format("{} {} {}", configuration.model.hash, stamps_in(configuration.model.folder), tokenizer_key),
         [&] { check_pretrained(workspace, record, tokenizer, heartbeat.progress()); });
    for (const int step : configuration.imported ? configuration.imported->steps : std::vector<int>()) {
        once(record.id + stamps_in(configuration.imported->checkpoint_folder(step)),
             [&] { check_imported(record, step, heartbeat.progress()); });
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
    const auto key = fmt::format("{} {}\n{}\n{}\n{}\n{}\n{}", provenance.at("eigenscope"), store::format_version,
                                 configuration.model.hash, provenance.at("device"), provenance.at("precision"),
                                 spec::integer_of(configuration.training, "max_length"), subject);
    const auto* reading = spec::follows_checkpoint(configuration.training) ? "\nfollow_checkpoint" : "";
    return workspace.cache_folder() / kind / (hub::sha256(key + reading).substr(0, 24) + ".h5");
}

spec::Encoding encode_layers(const train::LoadedModel& model, int top_layer, std::span<const spec::Tokens> rows,
                             const std::vector<int>& layers, const Progress& progress, int padded_length) {
    if (model.layers() == top_layer) {
        return model.encode(rows, layers, progress, padded_length);
    }
    std::map<int, int> own{{top_layer, model.layers()}};
    std::set<int> lower;
    for (const int layer : layers) {
        lower.insert(own[layer] =
                         static_cast<int>(std::lround(static_cast<double>(layer) * model.layers() / top_layer)));
    }
    lower.erase(model.layers());
    spec::Encoding encoding = model.encode(rows, {lower.begin(), lower.end()}, progress, padded_length);
    const auto by_own_layer = std::exchange(encoding.layers, {});
    for (const auto [layer, own_layer] : own) {
        encoding.layers[layer] = by_own_layer.at(own_layer);
    }
    return encoding;
}

store::SplitSnapshot encode_split(const train::LoadedModel& model, int top_layer, const store::Split& split,
                                  const TokenisedRows& rows, Coverage coverage, const Progress& progress) {
    const auto encode = [&](const std::vector<std::size_t>& positions, const std::vector<int>& layers,
                            const Progress& part) {
        std::vector<spec::Tokens> tokens;
        tokens.reserve(positions.size());
        for (const auto position : positions) {
            tokens.push_back(rows.tokens[position]);
        }
        return encode_layers(model, top_layer, tokens, layers, part, rows.padded_length);
    };
    return snapshot::encode_split(encode, top_layer, split, rows, coverage, progress);
}

} // namespace eigenscope::run
