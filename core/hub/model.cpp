#include "core/hub/model.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/hub/repository.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <set>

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

void fetch_tokenizer(Repository& repository) {
    // Settings come first: a connection that drops here then fails on the vocabulary, and so cannot pass for a model
    // that has none.
    for (const char* optional : {"tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"}) {
        repository.fetch(optional);
    }
    if (!(repository.fetch("tokenizer.json") || repository.fetch("vocab.txt") || repository.fetch("spm.model") ||
          (repository.fetch("vocab.json") && repository.fetch("merges.txt")))) {
        repository.fail_for_lack_of("tokeniser (tokenizer.json, vocab.txt, spm.model, or vocab.json and merges.txt)");
    }
}

void fetch_weights(Repository& repository) {
    for (const char* name : weight_names) {
        if (repository.fetch(name)) {
            for (const auto& part : weight_parts(repository.snapshot() / name)) {
                if (!repository.fetch(part)) {
                    repository.fail_for_lack_of("shard " + part);
                }
            }
            return;
        }
    }
    repository.fail_for_lack_of("weights (model.safetensors or pytorch_model.bin)");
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
        return {.folder = fs::absolute(model).lexically_normal()};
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
    if (!repository.fetch("config.json")) {
        repository.fail_for_lack_of("config.json");
    }
    if (need >= Need::tokenizer) {
        fetch_tokenizer(repository);
    }
    if (need >= Need::weights) {
        fetch_weights(repository);
    }
    return {.folder = repository.snapshot(), .revision = repository.commit()};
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
