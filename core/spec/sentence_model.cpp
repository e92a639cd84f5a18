#include "core/spec/sentence_model.hpp"

#include "core/base/files.hpp"
#include "core/spec/config_file.hpp"

#include <algorithm>

namespace eigenscope::spec {

namespace fs = std::filesystem;

namespace {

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

/// [CLS] is the position that a head reads, which in a decoder is the last token.
void read_pooling(const fs::path& path, const ModelConfig& config, SentenceModel& model) {
    if (!fs::exists(path)) {
        model.left_out.emplace_back("its Pooling module, whose settings are missing");
        return;
    }
    const ConfigFile file(path);
    auto modes = file.texts("pooling_mode");
    for (const auto& [key, mode] : {std::pair("pooling_mode_cls_token", "cls"),
                                    {"pooling_mode_mean_tokens", "mean"},
                                    {"pooling_mode_max_tokens", "max"},
                                    {"pooling_mode_mean_sqrt_len_tokens", "mean_sqrt_len_tokens"},
                                    {"pooling_mode_weightedmean_tokens", "weightedmean"},
                                    {"pooling_mode_lasttoken", "lasttoken"}}) {
        if (!file.has("pooling_mode") && file.flag(key, false)) {
            modes.emplace_back(mode);
        }
    }
    if (const auto stated = join(modes, " and "); stated == (config.blocks.causal ? "lasttoken" : "cls")) {
        model.pooling = Pooling::cls;
    } else if (stated != "mean" && !stated.empty()) {
        model.left_out.push_back("its pooling by " + stated);
    }
    if (model.pooling == Pooling::mean && !file.flag("include_prompt", true)) {
        model.left_out.emplace_back("its setting that keeps the prompt out of the mean");
    }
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

} // namespace

std::vector<std::string> sentence_module_files(const fs::path& root) {
    std::vector<std::string> files;
    for (const auto& module : sentence_modules(root)) {
        if (module.type == "Pooling") {
            files.push_back(fs::path(module.folder) / "config.json");
        }
    }
    return files;
}

SentenceModel read_sentence_model(const fs::path& encoder, const ModelConfig& config) {
    auto root = encoder;
    auto modules = sentence_modules(root);
    if (modules.empty()) {
        root = (encoder / "config.json").parent_path().parent_path();
        modules = sentence_modules(root);
        if (modules.empty() || root / modules.front().folder / "" != encoder / "") {
            return {};
        }
    }
    SentenceModel model;
    for (const auto& module : modules) {
        if (module.type == "Pooling") {
            read_pooling(root / module.folder / "config.json", config, model);
        } else if (module.type != "Transformer" && module.type != "Normalize") {
            model.left_out.push_back(fmt::format("its {} module", module.type));
        }
    }
    if (const auto path = encoder / "sentence_bert_config.json"; fs::exists(path)) {
        if (const ConfigFile file(path); file.has("max_seq_length")) {
            model.max_length = file.integer("max_seq_length", 0);
        }
    }
    if (const auto path = root / sentence_prompts_name; fs::exists(path)) {
        const ConfigFile file(path);
        read_prompts(file, model);
        model.normalised = !file.text("similarity_fn_name", "").starts_with("dot") ||
                           std::ranges::count(modules, "Normalize", &SentenceModule::type) > 0;
    }
    return model;
}

} // namespace eigenscope::spec
