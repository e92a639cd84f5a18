#include "core/hub/model.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/hub/repository.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <set>
#include <span>

namespace eigenscope::hub {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view index_suffix = ".index.json";
/// In order of preference.
constexpr std::array weight_names = {"model.safetensors", "model.safetensors.index.json", "pytorch_model.bin",
                                     "pytorch_model.bin.index.json"};

/// One part of a path that cannot lead out of its folder.
bool is_plain_name(std::string_view name) {
    const auto allowed = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' || c == '_' ||
               c == '.';
    };
    return !name.empty() && name.front() != '.' && std::ranges::all_of(name, allowed);
}

/// The file itself, or the shards that it lists.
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

/// Older sentence-transformers keep the encoder in a folder of its own, such as "0_Transformer". Empty for none.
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
    explicit ModelFiles(Repository& repository)
        : repository_(repository),
          prefix_(encoder_folder(repository.snapshot(), [&](const auto& name) { return repository.fetch(name); })) {
        if (!fetch("config.json")) {
            repository_.fail_for_lack_of("config.json");
        }
    }

    fs::path folder() const { return (repository_.snapshot() / prefix_ / "config.json").parent_path(); }

    void fetch_tokenizer() const {
        // Settings come first: a connection that drops here then fails on the vocabulary, and so cannot pass for a
        // model that has none.
        for (const char* optional : {"tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"}) {
            fetch(optional);
        }
        // Only the layout with a folder is old enough for the names after the first.
        for (const char* name :
             std::span(sentence_settings_names).first(prefix_.empty() ? 1 : sentence_settings_names.size())) {
            fetch(name);
        }
        if (!(fetch("tokenizer.json") || fetch("vocab.txt") || fetch("spm.model") ||
              (fetch("vocab.json") && fetch("merges.txt")))) {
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
        repository_.fail_for_lack_of("weights (model.safetensors or pytorch_model.bin)");
    }

private:
    bool fetch(const std::string& name) const { return repository_.fetch(prefix_ + name); }

    Repository& repository_;
    std::string prefix_;
};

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
        return {.folder = inner.empty() ? root : (root / inner).parent_path()};
    }
    if (fs::exists(model, absent)) {
        throw InputError("the model '{}' is a file; give the folder that holds config.json", model);
    }
    if (!is_hub_id(model)) {
        throw InputError("the model '{}' is neither a folder nor a hub id such as google-bert/bert-base-uncased",
                         model);
    }

    const auto parts = split(model, '@');
    Repository repository(parts.front(), parts.size() == 2 ? parts.back() : "main", settings, progress);
    const ModelFiles files(repository);
    if (need >= Need::tokenizer) {
        files.fetch_tokenizer();
    }
    if (need >= Need::weights) {
        files.fetch_weights();
    }
    return {.folder = files.folder(), .revision = repository.commit()};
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
        return files;
    }
    throw InputError("{} holds no weights: it needs model.safetensors or pytorch_model.bin, whole or in shards",
                     folder.string());
}

} // namespace eigenscope::hub
