#include "core/train/loaded_model.hpp"

#include "core/base/files.hpp"
#include "core/model/export.hpp"
#include "core/model/hardware.hpp"
#include "core/model/loading.hpp"
#include "core/model/sentence_modules.hpp"
#include "core/train/distinct_rows.hpp"
#include "core/train/inference.hpp"
#include "core/train/model_state.hpp"
#include "core/train/saved_tensors.hpp"
#include "core/train/standardising.hpp"
#include "core/train/weight_path.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <torch/version.h>

namespace eigenscope::train {
namespace {

spec::ModelConfig config_with(const std::filesystem::path& folder, std::optional<spec::Pooling> head_pooling,
                              bool follow_checkpoint) {
    auto config = spec::read_model_config(folder);
    config.head_pooling = head_pooling.value_or(config.head_pooling);
    return follow_checkpoint ? config : spec::as_plain_decoder(std::move(config));
}

spec::Encoding encode_rows(const model::Model& model, model::LabelUnits units, std::span<const spec::Tokens> rows,
                           model::Request request, const std::function<at::Tensor(const model::Output&)>& embed,
                           const Progress& progress) {
    const int top = model.config().layers;
    model.check_rows(rows);
    request.layers.push_back(top);

    spec::Encoding encoding;
    for (const int layer : request.layers) {
        if (layer < 0 || layer > top) {
            throw InputError("the model has no layer {}; use 0 to {}", layer, top);
        }
        const Matrix no_rows(0, model.config().hidden_size);
        auto& vectors = encoding.layers[layer] = {no_rows, no_rows};
        vectors.cls.values.reserve(rows.size() * no_rows.columns);
        vectors.mean.values.reserve(rows.size() * no_rows.columns);
    }
    const auto take = [&](const model::Output& output) {
        for (const auto& [layer, states] : output.states) {
            append_rows(encoding.layers[layer].cls, output.packing.read(states));
            append_rows(encoding.layers[layer].mean, output.packing.mean(states));
        }
        if (output.logits.defined()) {
            append_rows(encoding.logits, output.logits);
        }
        if (embed) {
            append_rows(encoding.embedding, embed(output));
        }
    };
    const DistinctRows distinct(rows);
    infer(model, distinct.rows(), request, take, "Encoding", distinct.scaled(progress));
    for (auto& [layer, vectors] : encoding.layers) {
        distinct.spread(vectors.cls);
        distinct.spread(vectors.mean);
    }
    distinct.spread(encoding.logits);
    distinct.spread(encoding.embedding);
    encoding.logits = in_units(std::move(encoding.logits), units);
    return encoding;
}

} // namespace

int gpu_count() {
    return at::hasCUDA() ? at::detail::getCUDAHooks().deviceCount() : 0;
}

void check_checkpoint(const std::filesystem::path& folder) {
    const auto config = spec::read_model_config(folder);
    model::Model model(config, static_cast<int>(config.head_labels.size()), {});
    model::load_pretrained(model, folder, std::nullopt, {}, model::WeightStorage::files);
}

LoadedModel::State::State(const std::filesystem::path& folder, const spec::ModelConfig& config, int classes,
                          const model::Compute& compute)
    : original_config(read_file(folder / "config.json")), model(config, classes, compute),
      runtime{.device = compute.device_text(),
              .device_name = model::device_name(compute.device),
              .precision = compute.precision_text(),
              .libtorch_version = TORCH_VERSION,
              .threads = at::get_num_threads()} {}

void LoadedModel::State::load_pretrained(const std::filesystem::path& folder,
                                         std::optional<std::uint64_t> new_head_seed, const Progress& progress,
                                         model::WeightStorage holding) {
    report.ignored = model::load_pretrained(model, folder, new_head_seed, progress, holding);
    for (const auto& weight : model.weights()) {
        (weight.pretrained ? report.loaded : report.initialised).push_back(weight.name);
    }
}

LoadedModel::LoadedModel(const std::filesystem::path& folder, const std::string& device, const std::string& precision,
                         std::optional<spec::Pooling> head_pooling, bool follow_checkpoint) {
    const auto config = config_with(folder, head_pooling, follow_checkpoint);
    state_ = std::make_unique<State>(folder, config, static_cast<int>(config.head_labels.size()),
                                     model::choose_compute(device, precision));
    state_->load_pretrained(folder, std::nullopt, {});
}

std::unique_ptr<LoadedModel> LoadedModel::for_inference(const std::filesystem::path& folder, const std::string& device,
                                                        const std::string& precision) {
    const auto config = spec::read_model_config(folder);
    auto state = std::make_unique<State>(folder, config, static_cast<int>(config.head_labels.size()),
                                         model::choose_compute(device, precision));
    state->load_pretrained(folder, std::nullopt, {}, model::WeightStorage::rounded);
    return std::unique_ptr<LoadedModel>(new LoadedModel(std::move(state)));
}

LoadedModel::LoadedModel(const std::filesystem::path& folder, const TrainedWeights& weights, const std::string& device,
                         const std::string& precision)
    : state_(std::make_unique<State>(folder, config_with(folder, weights.head_pooling, weights.follow_checkpoint),
                                     weights.classes, model::choose_compute(device, precision))) {
    auto& model = state_->model;
    state_->objective.emplace(weights.method, weights.with, MethodSetup{model, weights.parameters});
    for (auto& weight : model.weights()) {
        if (weight.role != model::Role::auxiliary) {
            weight.value =
                load_tensor(*weights.checkpoint, saved_name(weight), weight.shape).to(model.compute().device);
            state_->report.loaded.push_back(weight.name);
        }
    }
    state_->units = load_units(*weights.checkpoint);
}

LoadedModel::LoadedModel(std::unique_ptr<State> state) : state_(std::move(state)) {}

LoadedModel::~LoadedModel() = default;

const LoadReport& LoadedModel::load_report() const {
    return state_->report;
}

const Runtime& LoadedModel::runtime() const {
    return state_->runtime;
}

std::uint64_t LoadedModel::weight_bytes() const {
    return model::bytes_of(state_->model.weights());
}

spec::Pooling LoadedModel::head_pooling() const {
    return state_->model.config().head_pooling;
}

int LoadedModel::layers() const {
    return state_->model.config().layers;
}

int LoadedModel::longest_row() const {
    return static_cast<int>(state_->model.longest_row());
}

spec::Encoding LoadedModel::encode(std::span<const spec::Tokens> rows, const std::vector<int>& layers,
                                   const Progress& progress, int padded_length) const {
    return encode_rows(state_->model, state_->units, rows, {.layers = layers, .padded_length = padded_length}, nullptr,
                       progress);
}

spec::Encoding LoadedModel::encode_sentences(std::span<const spec::Tokens> rows, const spec::SentenceModel& modules,
                                             int prompt_tokens, const Progress& progress) const {
    const auto& model = state_->model;
    const model::SentenceModules loaded(modules, model.config().hidden_size, model.compute().device);
    const auto embed = [&](const model::Output& output) {
        return loaded.embed(output.packing, output.states.rbegin()->second, prompt_tokens);
    };
    return encode_rows(model, state_->units, rows, {}, embed, progress);
}

Matrix LoadedModel::logits(std::span<const spec::Tokens> rows, const Progress& progress) const {
    state_->model.check_rows(rows);
    const DistinctRows distinct(rows);
    Matrix logits;
    infer(
        state_->model, distinct.rows(), {}, [&](const model::Output& output) { append_rows(logits, output.logits); },
        "Encoding", distinct.scaled(progress));
    distinct.spread(logits);
    return in_units(std::move(logits), state_->units);
}

Matrix LoadedModel::head_logits(const Matrix& vectors) const {
    return in_units(train::head_logits(state_->model, vectors), state_->units);
}

std::vector<double> LoadedModel::weight_changes(const LoadedModel& pretrained) const {
    return relative_changes(state_->model, pretrained.state_->model);
}

void LoadedModel::move_towards(const LoadedModel& pretrained, double factor) {
    scale_changes(state_->model, pretrained_values(pretrained.state_->model), factor);
}

void LoadedModel::walk_from(const LoadedModel& pretrained, double share, int points,
                            const std::function<void(double share)>& visit) {
    const auto start = pretrained_values(pretrained.state_->model);
    // The shares descend, since a change that has been scaled to 0 cannot be scaled back up.
    for (int point = points - 1; point >= 0; --point) {
        const double next = static_cast<double>(point) / (points - 1);
        scale_changes(state_->model, start, next / std::exchange(share, next));
        visit(share);
    }
}

bool LoadedModel::export_to(const std::filesystem::path& folder, const std::vector<std::string>& label_names,
                            const std::string& problem_type, int final_id) const {
    return model::export_model(state_->model, state_->original_config,
                               {label_names, problem_type, state_->units, final_id}, folder);
}

void LoadedModel::export_encoder(const std::filesystem::path& folder, const std::filesystem::path& pretrained) const {
    model::export_encoder(state_->model, state_->original_config, pretrained, folder);
}

} // namespace eigenscope::train
