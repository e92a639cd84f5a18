#include "core/model/export.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/model/formats/checkpoint.hpp"
#include "core/model/formats/safetensors.hpp"
#include "core/model/loading.hpp"
#include "core/model/own_class.hpp"

#include <ATen/core/grad_mode.h>
#include <fmt/ranges.h>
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
    if (const auto& head = model.network().head) {
        tensors[head->output.weight->name] = head->output.merged();
    }
    for (const auto& weight : model.weights()) {
        if (weight.stored_transposed) {
            tensors[weight.name] = tensors[weight.name].t();
        }
    }
    return tensors;
}

/// A decoder's head has no bias for the offset. GPT-2's final norm has one, which can add the offset by moving every
/// state along the head's single row.
void merge_units(const spec::Family& family, LabelUnits units, NamedTensors& tensors) {
    const auto name_of = [](auto... parts) { return fmt::format("{}", fmt::join({std::string_view(parts)...}, ".")); };
    auto& matrix = tensors.at(name_of(family.names.head_output, "weight"));
    matrix = matrix.mul(units.scale);
    const auto bias = name_of(family.names.head_output, "bias");
    const auto norm_bias = name_of(family.names.body, family.names.final_norm, "bias");
    if (tensors.contains(bias)) {
        tensors[bias] = tensors[bias].mul(units.scale).add(units.offset);
    } else if (units.offset != 0 && tensors.contains(norm_bias)) {
        const auto row = matrix.select(0, 0).to(at::kDouble);
        tensors[norm_bias] = tensors[norm_bias].add(row.div(row.dot(row)), units.offset).to(at::kFloat);
    } else if (units.offset != 0) {
        tensors[bias] = matrix.new_full({1}, units.offset);
    }
}

void describe_class(const OwnClass& own, nlohmann::ordered_json& config) {
    const auto& prefix = own.family.class_prefix;
    const auto class_name = fmt::format("{}ForSequenceClassification", prefix);
    config["model_type"] = own.model_type();
    config["architectures"] = {class_name};
    if (own.is_needed()) {
        config["auto_map"] = {{"AutoConfig", fmt::format("{}.{}Config", own.module_name(), prefix)},
                              {"AutoModelForSequenceClassification", own.module_name() + '.' + class_name}};
    }
    if (own.has_bias) {
        config["score_bias"] = true;
    }
}

nlohmann::ordered_json config_without_head(const std::string& original) {
    auto config = nlohmann::ordered_json::parse(original);
    for (const auto* outdated : {"_name_or_path", "_num_labels", "num_labels", "id2label", "label2id", "torch_dtype",
                                 "auto_map", "peft_adapter", "score_bias"}) {
        config.erase(outdated);
    }
    config["dtype"] = "float32";
    return config;
}

std::string classifier_config(const spec::ModelConfig& model, const OwnClass& own, const std::string& original,
                              const ExportedTask& task) {
    auto config = config_without_head(original);
    describe_class(own, config);
    if (own.family.has_mean_head) {
        config["classifier_pooling"] = spec::pooling_name(model.head_pooling);
    }
    // The next two keys change if the run did not follow the checkpoint's configuration.
    if (model.blocks.causal) {
        config.erase("is_causal");
    }
    if (model.reads_last && model.skipped_id < 0 && config["pad_token_id"] == task.final_id) {
        config["pad_token_id"] = nullptr;
    }
    const auto& labels = task.label_names;
    const std::string usual_problem = labels.size() > 1 ? "single_label_classification" : "regression";
    config["problem_type"] = task.problem_type.empty() ? usual_problem : task.problem_type;
    for (std::size_t index = 0; index < labels.size(); ++index) {
        config["id2label"][std::to_string(index)] = labels[index];
        config["label2id"][labels[index]] = index;
    }
    return config.dump(2) + '\n';
}

/// The head goes into the adapter too, so that it also works on the original checkpoint.
void write_adapter(const Model& model, const NamedTensors& merged, const std::filesystem::path& folder) {
    const auto& table = *model.learned_tokens();
    NamedTensors tensors = {{"prompt_embeddings", table.value}};
    for (const auto& weight : model.weights()) {
        if (weight.role == Role::head || weight.role == Role::pooler) {
            tensors["base_model." + weight.name] = merged.at(weight.name);
        }
    }
    if (merged.contains("score.bias")) {
        tensors["base_model.score.bias"] = merged.at("score.bias");
    }
    write_tensors(folder / "adapter_model.safetensors", std::move(tensors));

    const auto& config = model.config();
    const bool is_prompt = &table == model.network().embeddings.prompt;
    const nlohmann::ordered_json adapter = {
        {"peft_type", is_prompt ? "PROMPT_TUNING" : "PREFIX_TUNING"},
        {"task_type", "SEQ_CLS"},
        {"base_model_name_or_path", std::filesystem::absolute(folder / "base").lexically_normal().string()},
        {"inference_mode", true},
        {"num_virtual_tokens", table.shape.front()},
        {"token_dim", is_prompt ? config.embedding_size : config.key_heads() * config.head_size()},
        {"num_transformer_submodules", 1},
        {"num_attention_heads", is_prompt ? config.heads : config.key_heads()},
        {"num_layers", config.layers}};
    write_file(folder / "adapter_config.json", adapter.dump(2) + '\n');
}

} // namespace

bool export_model(const Model& model, const std::string& original_config, const ExportedTask& task,
                  const std::filesystem::path& folder) {
    const auto& head = model.network().head;
    if (!head) {
        throw InputError("this model has no classification head to export; export a run instead");
    }
    if (const auto classes = head->output.weight->shape.front(); classes != std::ssize(task.label_names)) {
        throw InputError("the head has {} outputs, but {} label names were given", classes, task.label_names.size());
    }
    const at::NoGradGuard no_gradients;
    const auto& config = model.config();
    const auto& family = spec::family_of(config);
    auto tensors = merged_weights(model);
    merge_units(family, task.units, tensors);
    const OwnClass own{family, config.head_pooling == spec::Pooling::mean && !family.has_mean_head,
                       tensors.contains("score.bias")};

    const auto base = model.learned_tokens() != nullptr ? folder / "base" : folder;
    write_tensors(base / "model.safetensors", tensors);
    write_file(base / "config.json", classifier_config(config, own, original_config, task));
    if (own.is_needed()) {
        write_file(base / (own.module_name() + ".py"), own.source());
    }
    if (model.learned_tokens() != nullptr) {
        write_adapter(model, tensors, folder);
    }
    return !own.is_needed() && model.learned_tokens() == nullptr;
}

void export_encoder(const Model& model, const std::string& original_config, const std::filesystem::path& pretrained,
                    const std::filesystem::path& folder) {
    if (model.learned_tokens() != nullptr) {
        throw InputError("sentence-transformers cannot load a learned prefix or prompt, so this embedding model cannot "
                         "be exported; `eigenscope embed` gives its vectors");
    }
    const at::NoGradGuard no_gradients;
    const auto& family = spec::family_of(model.config());
    const auto body = fmt::format("{}.", family.names.body);
    const auto bare = [&](const std::string& name) { return name.substr(name.starts_with(body) ? body.size() : 0); };
    NamedTensors tensors;
    for (auto& [name, tensor] : merged_weights(model)) {
        tensors[bare(name)] = std::move(tensor);
    }
    const Checkpoint checkpoint(pretrained);
    for (const auto& [name, stored] : checkpoint.tensors()) {
        if (bare(name).starts_with("pooler.") && stored.type != ElementType::other) {
            tensors[bare(name)] = to_tensor(stored);
        }
    }
    auto config = config_without_head(original_config);
    config["architectures"] = {fmt::format("{}Model", family.class_prefix)};
    write_tensors(folder / "model.safetensors", std::move(tensors));
    write_file(folder / "config.json", config.dump(2) + '\n');
}

} // namespace eigenscope::model
