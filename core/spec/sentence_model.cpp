#include "core/spec/sentence_model.hpp"

#include "core/base/files.hpp"
#include "core/spec/config_file.hpp"

#include <algorithm>
#include <array>

namespace eigenscope::spec {

namespace fs = std::filesystem;

namespace {

constexpr const char* settings_name = "sentence_bert_config.json";

struct SentenceModule {
    /// The name of its class, such as "Pooling".
    std::string type;
    std::string folder;
};

std::vector<SentenceModule> sentence_modules(const fs::path& root) {
    const auto file = root / "modules.json";
    std::vector<SentenceModule> modules;
    try {
        for (const auto& entry : fs::exists(file) ? nlohmann::json::parse(read_file(file)) : nlohmann::json::array()) {
            const auto type = entry.value("type", "");
            const auto folder = entry.value("path", "");
            if (folder.starts_with('.') || folder.find('/') != std::string::npos) {
                throw InputError("{} lists a module that is not in a folder beside it", file.string());
            }
            modules.push_back({type.substr(type.rfind('.') + 1), folder});
        }
    } catch (const nlohmann::json::exception& error) {
        throw InputError("{} is damaged: it is not a list of modules ({})", file.string(), error.what());
    }
    return modules;
}

bool has_weights(const SentenceModule& module) {
    return module.type == "Dense" || module.type == "LayerNorm";
}

/// The folder whose modules.json lists the encoder, or an empty path.
fs::path root_of(const fs::path& encoder) {
    if (!sentence_modules(encoder).empty()) {
        return encoder;
    }
    const auto above = (encoder / "config.json").parent_path().parent_path();
    const auto modules = sentence_modules(above);
    return !modules.empty() && above / modules.front().folder / "" == encoder / "" ? above : fs::path();
}

void read_pooling(const fs::path& path, SentenceModel& model) {
    if (!fs::exists(path)) {
        model.left_out.emplace_back("its Pooling module, whose settings are missing");
        return;
    }
    // Older files have a flag for each pooling, and the vectors follow each other in this order.
    constexpr std::array flags{std::pair("pooling_mode_cls_token", "cls"),
                               std::pair("pooling_mode_max_tokens", "max"),
                               std::pair("pooling_mode_mean_tokens", "mean"),
                               std::pair("pooling_mode_mean_sqrt_len_tokens", "mean_sqrt_len_tokens"),
                               std::pair("pooling_mode_weightedmean_tokens", "weightedmean"),
                               std::pair("pooling_mode_lasttoken", "lasttoken")};
    const ConfigFile file(path);
    auto modes = file.texts("pooling_mode");
    for (const auto& [key, mode] : flags) {
        if (!file.has("pooling_mode") && file.flag(key, false)) {
            modes.emplace_back(mode);
        }
    }
    for (const auto& mode : modes) {
        if (std::ranges::none_of(flags, [&](const auto& flag) { return mode == flag.second; })) {
            file.refuse(fmt::format("'{}' is not a pooling of sentence-transformers", mode));
        }
    }
    if (!modes.empty()) {
        model.pooling_modes = modes;
    }
    model.pools_prompt = file.flag("include_prompt", true);
}

SentenceLayer read_layer(const fs::path& root, const SentenceModule& module) {
    SentenceLayer layer{module.type, root / module.folder};
    if (module.type == "Dense") {
        const ConfigFile file(layer.folder / "config.json");
        const auto activation = file.text("activation_function", "Tanh");
        layer.activation = activation.substr(activation.rfind('.') + 1);
        layer.adds_input = file.flag("use_residual", false);
    }
    return layer;
}

/// Newer checkpoints state the length only in their tokeniser's settings, where a huge number means no limit.
int stated_length(const fs::path& encoder, const ModelConfig& config) {
    for (const auto& [name, key] :
         {std::pair(settings_name, "max_seq_length"), {"tokenizer_config.json", "model_max_length"}}) {
        if (fs::exists(encoder / name)) {
            if (const ConfigFile file(encoder / name); file.has(key)) {
                return static_cast<int>(std::clamp<double>(file.number(key, 0), 1, config.max_tokens));
            }
        }
    }
    return config.max_tokens;
}

void read_prompts(const ConfigFile& file, SentenceModel& model) {
    const auto prompts = file.part("prompts");
    model.default_prompt = prompts.text(file.text("default_prompt_name", "").c_str(), "");
    const auto first_of = [&](std::initializer_list<const char*> names) {
        for (const char* name : names) {
            if (auto prompt = prompts.text(name, ""); !prompt.empty()) {
                return prompt;
            }
        }
        return model.default_prompt;
    };
    model.query_prompt = first_of({"query"});
    model.document_prompt = first_of({"document", "passage", "corpus"});
}

void read_comparison(const ConfigFile& file, SentenceModel& model) {
    if (file.has("truncate_dim")) {
        model.dimensions = file.integer("truncate_dim", 0);
    }
    // Among vectors of length 1, the inner product and the Euclidean distance rank as the cosine does.
    const bool has_length_1 = !model.layers.empty() && model.layers.back().type == "Normalize" && !model.dimensions;
    const auto similarity = file.text("similarity_fn_name", "");
    model.normalised = has_length_1 || !similarity.starts_with("dot");
    if (similarity == "manhattan" || (similarity == "euclidean" && !has_length_1)) {
        model.left_out.push_back(fmt::format("its {} distance, which the cosine replaces", similarity));
    }
}

} // namespace

std::vector<std::vector<std::string>> sentence_module_choices(const fs::path& root) {
    std::vector<std::vector<std::string>> choices;
    for (const auto& module : sentence_modules(root)) {
        const fs::path folder = module.folder;
        if (module.type != "Transformer" && module.type != "Normalize") {
            choices.push_back({folder / "config.json"});
        }
        if (has_weights(module)) {
            choices.push_back({folder / "model.safetensors", folder / "pytorch_model.bin"});
        }
    }
    return choices;
}

std::vector<std::string> sentence_module_files(const fs::path& root) {
    std::vector<std::string> files;
    for (const auto& names : sentence_module_choices(root)) {
        const auto found = std::ranges::find_if(names, [&](const auto& name) { return fs::exists(root / name); });
        if (found != names.end()) {
            files.push_back(*found);
        }
    }
    return files;
}

SentenceModel read_sentence_model(const fs::path& encoder, const ModelConfig& config) {
    constexpr int usual_length = 512;
    SentenceModel model{.root = root_of(encoder), .max_length = std::min(usual_length, config.max_tokens)};
    if (model.root.empty()) {
        return model;
    }
    for (const auto& module : sentence_modules(model.root)) {
        if (module.type == "Pooling") {
            read_pooling(model.root / module.folder / "config.json", model);
        } else if (has_weights(module) || module.type == "Normalize") {
            model.layers.push_back(read_layer(model.root, module));
        } else if (module.type != "Transformer" && module.type != "Dropout") {
            model.left_out.push_back(fmt::format("its {} module", module.type));
        }
    }
    model.max_length = stated_length(encoder, config);
    if (const auto path = model.root / sentence_prompts_name; fs::exists(path)) {
        const ConfigFile file(path);
        read_prompts(file, model);
        read_comparison(file, model);
    }
    // [CLS] is the position that a head reads, which in a decoder is the last token.
    const auto& first = model.pooling_modes.front();
    model.pooling = first == (config.blocks.causal ? "lasttoken" : "cls") ? Pooling::cls : Pooling::mean;
    model.is_plain = model.pooling_modes.size() == 1 && (first == "mean" || model.pooling == Pooling::cls) &&
                     model.pools_prompt && !model.dimensions &&
                     std::ranges::count(model.layers, "Normalize", &SentenceLayer::type) == std::ssize(model.layers);
    return model;
}

std::map<std::string, std::string> sentence_files(const SentenceModel& model, const ModelConfig& config) {
    using Json = nlohmann::ordered_json;
    // The names are those of older releases of sentence-transformers, which the newer ones read too.
    std::map<std::string, std::string> files{{settings_name, Json{{"max_seq_length", model.max_length}}.dump(2)}};
    Json modules;
    if (model.root.empty()) {
        for (const auto& [folder, type] : {std::pair("", "Transformer"), {"1_Pooling", "Pooling"}}) {
            modules.push_back({{"idx", modules.size()},
                               {"name", std::to_string(modules.size())},
                               {"path", folder},
                               {"type", fmt::format("sentence_transformers.models.{}", type)}});
        }
        files["1_Pooling/config.json"] =
            Json{{"word_embedding_dimension", config.hidden_size}, {"pooling_mode_mean_tokens", true}}.dump(2);
    } else {
        modules = Json::parse(read_file(model.root / "modules.json"));
        modules.front()["path"] = "";
        auto names = sentence_module_files(model.root);
        if (fs::exists(model.root / sentence_prompts_name)) {
            names.emplace_back(sentence_prompts_name);
        }
        for (const auto& name : names) {
            files[name] = read_file(model.root / name);
        }
    }
    files["modules.json"] = modules.dump(2);
    return files;
}

void set_sentence_prompts(std::map<std::string, std::string>& files,
                          const std::map<std::string, std::string>& prompts) {
    if (prompts.empty()) {
        return;
    }
    std::string& text = files.try_emplace(sentence_prompts_name, "{}").first->second;
    auto settings = nlohmann::ordered_json::parse(text);
    for (const auto& [name, prompt] : prompts) {
        settings["prompts"][name] = prompt;
    }
    if (prompts.contains("default")) {
        settings["default_prompt_name"] = "default";
    }
    text = settings.dump(2);
}

} // namespace eigenscope::spec
