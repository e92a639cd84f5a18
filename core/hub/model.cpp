#include "core/hub/model.hpp"

#include "core/base/concerning.hpp"
#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/hub/adapter.hpp"
#include "core/hub/repository.hpp"
#include "core/spec/sentence_model.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <set>
#include <span>

namespace eigenscope::hub {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view index_suffix = ".index.json";

/// Whether the name is a single path component that cannot lead out of its folder.
bool is_plain_name(std::string_view name) {
    const auto allowed = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' || c == '_' ||
               c == '.';
    };
    return !name.empty() && name.front() != '.' && std::ranges::all_of(name, allowed);
}

/// Returns the weight file's own name or, for an index, the names of the shards that it lists.
std::set<std::string> weight_parts(const fs::path& file) {
    if (!file.string().ends_with(index_suffix)) {
        return {file.filename().string()};
    }
    const auto index = nlohmann::json::parse(read_file(file), nullptr, false);
    if (!index.contains("weight_map") || index["weight_map"].empty()) {
        throw InputError("{} is damaged: it is not JSON with a weight_map", file.string());
    }
    std::set<std::string> shards;
    for (const auto& shard : index["weight_map"]) {
        if (!shard.is_string() || !is_plain_name(shard.get<std::string>())) {
            throw InputError("{} lists a shard that is not the name of a file beside it", file.string());
        }
        shards.insert(shard.get<std::string>());
    }
    return shards;
}

/// Returns the subfolder in which older sentence-transformers models keep the encoder, such as "0_Transformer/", or an
/// empty string if there is none.
std::string encoder_folder(const fs::path& root, const std::function<bool(const std::string&)>& has) {
    const auto parsed = [&](const char* name) {
        return has(name) ? nlohmann::json::parse(read_file(root / name), nullptr, false) : nlohmann::json();
    };
    if (const auto config = parsed("config.json"); !config.is_null() && !config.contains("__version__")) {
        return {};
    }
    const auto modules = parsed("modules.json");
    const auto path = modules.is_array() && !modules.empty() && modules[0].contains("path") ? modules[0]["path"] : "";
    return path.is_string() && is_plain_name(path.get<std::string>()) ? path.get<std::string>() + '/' : "";
}

/// The files of one folder of a repository.
class ModelFiles {
public:
    ModelFiles(Repository& repository, Need need)
        : repository_(repository),
          prefix_(encoder_folder(repository.snapshot(), [&](const auto& name) { return repository.fetch(name); })) {
        const bool has_config = fetch("config.json");
        is_adapter_ = (!has_config || need >= Need::tokenizer) && fetch(adapter_config_name);
        if (!has_config && !is_adapter_) {
            repository_.fail_for_lack_of("config.json");
        }
    }

    fs::path folder() const { return (repository_.snapshot() / prefix_ / "config.json").parent_path(); }

    bool is_adapter() const { return is_adapter_; }

    /// An adapter may have no tokeniser.
    void fetch_tokenizer() const {
        // Settings are fetched first. If the connection drops here, fetching the vocabulary fails too, so the model is
        // not mistaken for one without settings.
        for (const char* optional : tokenizer_settings_names) {
            fetch(optional);
        }
        // The names after the first occur only in old models, which keep the encoder in a subfolder.
        bool embeds_sentences = false;
        for (const char* name :
             std::span(sentence_settings_names).first(prefix_.empty() ? 1 : sentence_settings_names.size())) {
            embeds_sentences = fetch(name) || embeds_sentences;
        }
        if (embeds_sentences && repository_.fetch("modules.json")) {
            repository_.fetch(spec::sentence_prompts_name);
            for (const auto& names : spec::sentence_module_choices(repository_.snapshot())) {
                for (const auto& name : names) {
                    if (repository_.fetch(name)) {
                        break;
                    }
                }
            }
        }
        const bool found = fetch("tokenizer.json") || fetch("vocab.txt") || fetch("spm.model") ||
                           (fetch("vocab.json") && fetch("merges.txt"));
        if (!found && !is_adapter_) {
            repository_.fail_for_lack_of(
                "tokeniser (tokenizer.json, vocab.txt, spm.model, or vocab.json and merges.txt)");
        }
    }

    void fetch_weights() const {
        for (const char* name : weight_names) {
            if (fetch(name)) {
                for (const auto& part : weight_parts(folder() / name)) {
                    if (!fetch(part)) {
                        repository_.fail_for_lack_of("shard " + part);
                    }
                }
                return;
            }
        }
        if (!is_adapter_) {
            repository_.fail_for_lack_of("weights (model.safetensors or pytorch_model.bin)");
        }
    }

    void fetch_adapter() const {
        if (std::ranges::none_of(adapter_weight_names, [&](const char* name) { return fetch(name); })) {
            repository_.fail_for_lack_of("weights of its adapter (adapter_model.safetensors or adapter_model.bin)");
        }
    }

private:
    bool fetch(const std::string& name) const { return repository_.fetch(prefix_ + name); }

    Repository& repository_;
    std::string prefix_;
    bool is_adapter_ = false;
};

/// An adapter's files are all fetched at once, since its tensors and its tokeniser decide how it is joined.
ResolvedModel fetch_model(const std::string& model, Need need, const Progress& progress, const Settings& settings) {
    const auto parts = split(model, '@');
    Repository repository(parts.front(), parts.size() == 2 ? parts.back() : "main", settings, progress);
    const ModelFiles files(repository, need);
    if (files.is_adapter()) {
        files.fetch_adapter();
    }
    if (need >= Need::tokenizer || files.is_adapter()) {
        files.fetch_tokenizer();
    }
    if (need >= Need::weights || files.is_adapter()) {
        files.fetch_weights();
    }
    return {.folder = files.folder(), .revision = repository.commit()};
}

ResolvedModel with_base(ResolvedModel adapter, Need need, const Progress& progress, const Settings& settings) {
    if (!has_adapter(adapter.folder)) {
        return adapter;
    }
    auto base = local_base(adapter.folder);
    if (adapter.revision.empty()) {
        adapter.joined = {adapter.folder, base.value_or(adapter.folder)};
    }
    if (!base) {
        const auto id = base_on_hub(adapter.folder);
        base = concerning(fmt::format("the base model of the peft adapter in {}", adapter.folder.string()),
                          [&] { return fetch_model(id, need, progress, settings).folder; });
    }
    adapter.folder = join_adapter(adapter.folder, *base);
    return adapter;
}

} // namespace

bool is_hub_id(std::string_view model) {
    const auto parts = split(model, '@');
    const auto id = split(parts.front(), '/');
    return parts.size() <= 2 && id.size() <= 2 && std::ranges::all_of(id, is_plain_name) &&
           std::ranges::all_of(split(parts.back(), '/'), is_plain_name);
}

ResolvedModel resolve_model(const std::string& model, Need need, const Progress& progress, const Settings& settings) {
    std::error_code absent;
    if (fs::is_directory(model, absent)) {
        const auto root = fs::absolute(model).lexically_normal();
        const auto inner = encoder_folder(root, [&](const auto& name) { return fs::exists(root / name, absent); });
        return with_base({.folder = inner.empty() ? root : (root / inner).parent_path()}, need, progress, settings);
    }
    if (fs::exists(model, absent)) {
        throw InputError("the model '{}' is a file; give the folder that holds config.json", model);
    }
    if (!is_hub_id(model)) {
        throw InputError("the model '{}' is neither a folder nor a hub id such as google-bert/bert-base-uncased",
                         model);
    }
    return with_base(fetch_model(model, need, progress, settings), need, progress, settings);
}

std::vector<fs::path> weight_files(const fs::path& folder) {
    for (const char* name : weight_names) {
        if (!fs::exists(folder / name)) {
            continue;
        }
        std::vector<fs::path> files;
        for (const auto& part : weight_parts(folder / name)) {
            if (!fs::exists(folder / part)) {
                throw InputError("{} lacks the shard {}, which {} lists", folder.string(), part, name);
            }
            files.push_back(folder / part);
        }
        for (const char* adapter : {"joined_adapter.safetensors", "joined_adapter.bin"}) {
            if (fs::exists(folder / adapter)) {
                files.push_back(folder / adapter);
            }
        }
        return files;
    }
    for (const char* name : adapter_weight_names) {
        if (has_adapter(folder) && fs::exists(folder / name)) {
            return {folder / name, folder / adapter_config_name};
        }
    }
    throw InputError("{} holds no weights: it needs model.safetensors or pytorch_model.bin, whole or in shards",
                     folder.string());
}

} // namespace eigenscope::hub
