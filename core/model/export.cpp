#include "core/model/export.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/model/formats/safetensors.hpp"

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
    return tensors;
}

std::string classifier_config(const Model& model, const std::string& original, const std::vector<std::string>& labels) {
    auto config = nlohmann::ordered_json::parse(original);
    for (const auto* outdated : {"_name_or_path", "_num_labels", "num_labels", "id2label", "label2id", "torch_dtype"}) {
        config.erase(outdated);
    }
    config["model_type"] = model.config().family;
    config["architectures"] = {model.network().class_name};
    config["dtype"] = "float32";
    config["problem_type"] = labels.size() > 1 ? "single_label_classification" : "regression";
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
        {"token_dim", is_prompt ? config.embedding_size : config.hidden_size},
        {"num_transformer_submodules", 1},
        {"num_attention_heads", config.heads},
        {"num_layers", config.layers}};
    write_file(folder / "adapter_config.json", adapter.dump(2) + '\n');
}

} // namespace

void export_model(const Model& model, const std::string& original_config, const std::vector<std::string>& label_names,
                  const std::filesystem::path& folder) {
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
    write_file(base / "config.json", classifier_config(model, original_config, label_names));
    if (table != nullptr) {
        write_adapter(model, *table, folder);
    }
}

} // namespace eigenscope::model
