#include "core/model/export.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/model/formats/safetensors.hpp"
#include "core/spec/family.hpp"

#include <ATen/core/grad_mode.h>
#include <nlohmann/json.hpp>

namespace eigenscope::model {
namespace {

using NamedTensors = std::map<std::string, at::Tensor>;

void write_tensors(const std::filesystem::path& path, NamedTensors tensors) {
    std::map<std::string, FloatTensor> views;
    for (auto& [name, tensor] : tensors) {
        tensor = tensor.cpu().contiguous();
        views[name] = {tensor.sizes().vec(),
                       {tensor.const_data_ptr<float>(), static_cast<std::size_t>(tensor.numel())}};
    }
    write_safetensors(path, views);
}

NamedTensors merged_weights(const Model& model) {
    NamedTensors tensors;
    for (const auto& weight : model.weights()) {
        if (weight.role != Role::adapter && weight.role != Role::auxiliary) {
            tensors[weight.name] = weight.value;
        }
    }
    for (const auto* layer : model.network().query_and_value_layers()) {
        tensors[layer->weight->name] = layer->merged();
    }
    const auto& output = model.network().head->output;
    tensors[output.weight->name] = output.merged();
    for (const auto& weight : model.weights()) {
        if (weight.stored_transposed) {
            tensors[weight.name] = tensors[weight.name].t();
        }
    }
    return tensors;
}

/// Its arguments are the family's class prefix and its model type.
constexpr auto mean_pooled_module =
    R"("""{0}ForSequenceClassification, with a head that reads the mean over the real tokens."""

import transformers


class {0}Config(transformers.{0}Config):
    model_type = "{1}"


def average_tokens(body, arguments, keywords, output):
    states, mask = output.last_hidden_state, keywords.get("attention_mask")
    # An adapter's prefix lengthens the mask, but has no states.
    real = states.new_ones(states.shape[:2]) if mask is None else mask[:, -states.shape[1] :].to(states.dtype)
    mean = (states * real[..., None]).sum(1, keepdim=True) / real.sum(1)[:, None, None]
    output["last_hidden_state"] = mean.expand_as(states)
    if getattr(body, "pooler", None) is not None:
        output["pooler_output"] = body.pooler(mean)
    return output


class {0}ForSequenceClassification(transformers.{0}ForSequenceClassification):
    config_class = {0}Config

    def __init__(self, config):
        super().__init__(config)
        self.base_model.register_forward_hook(average_tokens, with_kwargs=True)
)";

bool needs_own_class(const spec::ModelConfig& config) {
    return config.head_pooling == spec::Pooling::mean && !spec::family_of(config).has_mean_head;
}

/// With a type of its own, `transformers` asks for the class rather than quietly reading the first token.
std::string exported_type(const spec::ModelConfig& config) {
    return std::string(needs_own_class(config) ? spec::mean_pooled_prefix : "") + config.family;
}

std::string classifier_config(const Model& model, const std::string& original, const std::vector<std::string>& labels,
                              const std::string& problem_type) {
    const auto& family = spec::family_of(model.config());
    auto config = nlohmann::ordered_json::parse(original);
    for (const auto* outdated : {"_name_or_path", "_num_labels", "num_labels", "id2label", "label2id", "torch_dtype"}) {
        config.erase(outdated);
    }
    if (config.value("model_type", "").starts_with(spec::mean_pooled_prefix)) {
        config.erase("auto_map");
    }
    const auto class_name = fmt::format("{}ForSequenceClassification", family.class_prefix);
    config["model_type"] = exported_type(model.config());
    config["architectures"] = {class_name};
    if (needs_own_class(model.config())) {
        config["auto_map"] = {{"AutoConfig", fmt::format("mean_pooled.{}Config", family.class_prefix)},
                              {"AutoModelForSequenceClassification", "mean_pooled." + class_name}};
    } else if (family.has_mean_head) {
        config["classifier_pooling"] = spec::pooling_name(model.config().head_pooling);
    }
    config["dtype"] = "float32";
    const std::string usual_problem = labels.size() > 1 ? "single_label_classification" : "regression";
    config["problem_type"] = problem_type.empty() ? usual_problem : problem_type;
    for (std::size_t index = 0; index < labels.size(); ++index) {
        config["id2label"][std::to_string(index)] = labels[index];
        config["label2id"][labels[index]] = index;
    }
    return config.dump(2) + '\n';
}

/// The head goes into the adapter too, so that it also works on the original checkpoint.
void write_adapter(const Model& model, const Weight& table, const std::filesystem::path& folder) {
    NamedTensors tensors = {{"prompt_embeddings", table.value}};
    for (const auto& weight : model.weights()) {
        if (weight.role == Role::head || weight.role == Role::pooler) {
            tensors["base_model." + weight.name] = weight.value;
        }
    }
    write_tensors(folder / "adapter_model.safetensors", std::move(tensors));

    const auto& config = model.config();
    const bool is_prompt = &table == model.network().embeddings.prompt;
    const nlohmann::ordered_json adapter = {
        {"peft_type", is_prompt ? "PROMPT_TUNING" : "PREFIX_TUNING"},
        {"task_type", "SEQ_CLS"},
        {"base_model_name_or_path", std::filesystem::absolute(folder / "base").string()},
        {"inference_mode", true},
        {"num_virtual_tokens", table.shape.front()},
        {"token_dim", is_prompt ? config.embedding_size : config.key_heads() * config.head_size()},
        {"num_transformer_submodules", 1},
        {"num_attention_heads", is_prompt ? config.heads : config.key_heads()},
        {"num_layers", config.layers}};
    write_file(folder / "adapter_config.json", adapter.dump(2) + '\n');
}

} // namespace

void export_model(const Model& model, const std::string& original_config, const std::vector<std::string>& label_names,
                  const std::filesystem::path& folder, const std::string& problem_type) {
    const auto& network = model.network();
    if (!network.head) {
        throw InputError("this model has no classification head to export; export a run instead");
    }
    if (const auto classes = network.head->output.weight->shape.front(); classes != std::ssize(label_names)) {
        throw InputError("the head has {} outputs, but {} label names were given", classes, label_names.size());
    }
    const at::NoGradGuard no_gradients;
    const auto* table = network.embeddings.prompt ? network.embeddings.prompt : network.blocks.front().attention.prefix;
    const auto base = table != nullptr ? folder / "base" : folder;
    write_tensors(base / "model.safetensors", merged_weights(model));
    write_file(base / "config.json", classifier_config(model, original_config, label_names, problem_type));
    if (const auto& config = model.config(); needs_own_class(config)) {
        write_file(base / "mean_pooled.py",
                   fmt::format(mean_pooled_module, spec::family_of(config).class_prefix, exported_type(config)));
    }
    if (table != nullptr) {
        write_adapter(model, *table, folder);
    }
}

} // namespace eigenscope::model
