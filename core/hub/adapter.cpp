#include "core/hub/adapter.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/hub/adapter_settings.hpp"
#include "core/hub/model.hpp"
#include "core/hub/sha256.hpp"
#include "core/spec/sentence_model.hpp"

#include <algorithm>
#include <fstream>

namespace eigenscope::hub {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

namespace {

bool is_file(const fs::path& path) {
    std::error_code unreadable;
    return fs::is_regular_file(path, unreadable);
}

template <typename Names>
bool has_any(const fs::path& folder, const Names& names) {
    return std::ranges::any_of(names, [&](const char* name) { return is_file(folder / name); });
}

std::string text_of(const Json& settings, const char* key) {
    return settings.contains(key) && settings[key].is_string() ? settings[key].get<std::string>() : "";
}

/// Returns the size of each tensor's first axis. The map is empty for PyTorch's format, and for a damaged file, which
/// is reported when it is loaded.
std::map<std::string, std::int64_t> rows_of_tensors(const fs::path& file) {
    std::ifstream stream(file, std::ios::binary);
    stream.ignore(sizeof(std::uint64_t));
    std::map<std::string, std::int64_t> rows;
    try {
        Json header;
        stream >> header;
        for (const auto& [name, tensor] : header.items()) {
            if (tensor.contains("shape") && !tensor["shape"].empty()) {
                rows[name] = tensor["shape"].at(0);
            }
        }
    } catch (const Json::exception&) {
        return {};
    }
    return rows;
}

/// Returns the number of rows in the weight matrix of one of the modules, or 0 if there is no such tensor.
std::int64_t rows_of(const std::map<std::string, std::int64_t>& tensors, std::initializer_list<const char*> modules) {
    for (const auto& [name, rows] : tensors) {
        for (const char* module : modules) {
            if (name.ends_with(fmt::format(".{}.weight", module)) ||
                name.ends_with(fmt::format(".{}.base_layer.weight", module))) {
                return rows;
            }
        }
    }
    return 0;
}

/// `peft` saves no config.json, so only the tensors reveal a new head or a larger vocabulary.
Json joined_config(Json config, const Json& settings, const fs::path& weights) {
    const auto tensors = rows_of_tensors(weights);
    const auto task = text_of(settings, "task_type");
    const auto outputs =
        rows_of(tensors, {"classifier", "classifier.out_proj", "classification_head.out_proj", "score"});
    if (task == "SEQ_CLS" || (task.empty() && outputs > 0)) {
        config["architectures"].push_back("PeftModelForSequenceClassification");
        if (outputs > 0 && outputs != std::ssize(config["id2label"])) {
            config.erase("id2label");
            config["num_labels"] = outputs;
        }
    } else if (outputs > 0) {
        config.erase("architectures");
    }
    if (const auto words = rows_of(tensors, {"word_embeddings", "tok_embeddings", "embed_tokens", "wte", "shared"})) {
        config["vocab_size"] = words;
    }
    config["peft_adapter"] = settings_in_effect(settings);
    return config;
}

bool is_weight_file(const fs::path& file) {
    const auto name = file.filename().string();
    return name.ends_with(".safetensors") || name.ends_with(".bin") || name.ends_with(".index.json");
}

void link(const fs::path& target, const fs::path& place) {
    // Another process may be making the same link.
    std::error_code failure;
    fs::create_symlink(target, place, failure);
    if (!is_file(place)) {
        throw InputError("cannot link to {} from {} ({}); set XDG_CACHE_HOME to a folder of your own", target.string(),
                         place.parent_path().string(), failure.message());
    }
}

} // namespace

bool has_adapter(const fs::path& folder) {
    return is_file(folder / adapter_config_name);
}

std::optional<fs::path> local_base(const fs::path& adapter) {
    if (is_file(adapter / "config.json") && has_any(adapter, weight_names)) {
        return adapter;
    }
    const auto name = text_of(read_json_object(adapter / adapter_config_name), "base_model_name_or_path");
    const auto named = (fs::path(name) / "config.json").lexically_normal().parent_path();
    // An export holds its base model, and may have been copied.
    std::vector<fs::path> places = {adapter / (named.filename() == "base" ? "base" : named), named};
    // The name is relative to the folder in which training ran, which is usually above the adapter.
    for (auto above = adapter; above.has_relative_path();) {
        above = above.parent_path();
        places.push_back(above / named.relative_path());
    }
    if (!is_hub_id(name)) {
        places.push_back(adapter / named.filename());
        places.push_back((adapter / "..").lexically_normal() / named.filename());
    }
    for (const auto& place : places) {
        if (!name.empty() && is_file(place / "config.json") && has_any(place, weight_names)) {
            return fs::canonical(place);
        }
    }
    return std::nullopt;
}

std::string base_on_hub(const fs::path& adapter) {
    const auto settings = read_json_object(adapter / adapter_config_name);
    const auto name = text_of(settings, "base_model_name_or_path");
    if (!is_hub_id(name)) {
        throw InputError("{} holds a peft adapter, and its base model '{}' is neither a model's folder nor a hub id; "
                         "correct base_model_name_or_path in {}, or put that folder beside the adapter's",
                         adapter.string(), name, adapter_config_name);
    }
    const auto revision = text_of(settings, "revision");
    return revision.empty() ? name : name + '@' + revision;
}

fs::path join_adapter(const fs::path& adapter, const fs::path& base) {
    const auto settings = read_adapter_settings(adapter / adapter_config_name);
    const auto* const* weights =
        std::ranges::find_if(adapter_weight_names, [&](const char* name) { return is_file(adapter / name); });
    if (weights == adapter_weight_names.end()) {
        throw InputError("{} has {} but no adapter_model.safetensors or adapter_model.bin; save the adapter again",
                         adapter.string(), adapter_config_name);
    }
    const auto described = read_json_object((is_file(adapter / "config.json") ? adapter : base) / "config.json");
    if (described.contains("peft_adapter") || (has_adapter(base) && !fs::equivalent(adapter, base))) {
        throw InputError("the base model of the adapter in {} has an adapter too; merge that one with merge_and_unload",
                         adapter.string());
    }
    const auto config = joined_config(described, settings, adapter / *weights).dump(2) + '\n';
    const auto& words = has_any(adapter, vocabulary_names) ? adapter : base;
    const auto folder = user_cache_folder() / "eigenscope" / "adapters" /
                        sha256(fmt::format("{}\n{}\n{}\n{}", fs::absolute(adapter / *weights).string(), base.string(),
                                           words.string(), config))
                            .substr(0, 24);
    if (!is_file(folder / "config.json") || read_file(folder / "config.json") != config) {
        write_file(folder / "config.json", config);
    }
    for (const auto& entry : fs::directory_iterator(folder)) {
        if (entry.is_symlink() && !is_file(entry)) {
            fs::remove(entry);
        }
    }
    link(fs::absolute(adapter / *weights), folder / ("joined_adapter" + fs::path(*weights).extension().string()));
    for (const auto& entry : fs::directory_iterator(base)) {
        if (is_file(entry) && is_weight_file(entry) && !entry.path().filename().string().starts_with("adapter_")) {
            link(fs::absolute(entry), folder / entry.path().filename());
        }
    }
    const auto link_all = [&](const auto& names) {
        for (const char* name : names) {
            if (is_file(words / name)) {
                link(fs::absolute(words / name), folder / name);
            }
        }
    };
    link_all(vocabulary_names);
    link_all(tokenizer_settings_names);
    link_all(sentence_settings_names);
    link_all(std::array{"merges.txt"});
    const auto& sentences = is_file(adapter / "modules.json") ? adapter : base;
    auto module_files = spec::sentence_module_files(sentences);
    module_files.insert(module_files.end(), {"modules.json", spec::sentence_prompts_name});
    for (const auto& name : module_files) {
        if (is_file(sentences / name)) {
            fs::create_directories((folder / name).parent_path());
            link(fs::absolute(sentences / name), folder / name);
        }
    }
    return folder;
}

fs::path loadable_checkpoint(const fs::path& checkpoint, const fs::path& base) {
    if (has_adapter(checkpoint) && has_any(checkpoint, weight_names)) {
        throw InputError("{} holds both an adapter and a whole model; move one of them elsewhere", checkpoint.string());
    }
    return has_adapter(checkpoint) ? join_adapter(checkpoint, base) : checkpoint;
}

} // namespace eigenscope::hub
