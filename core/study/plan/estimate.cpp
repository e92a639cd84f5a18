#include "core/study/plan/estimate.hpp"

#include "core/base/strings.hpp"
#include "core/spec/methods.hpp"
#include "core/spec/storage.hpp"
#include "core/spec/training.hpp"
#include "core/study/schedule/reconciler.hpp"

#include <algorithm>
#include <set>
#include <thread>

namespace eigenscope::study {

namespace fs = std::filesystem;

namespace {

// Rough sustained speeds, in operations a second, for a workspace that has no runs to go by.
constexpr double guessed_core_speed = 40e9;
constexpr double guessed_bfloat16_core_speed = 160e9;
constexpr double guessed_gpu_speed = 10e12;
constexpr double startup_seconds = 3;
constexpr std::size_t length_sample_rows = 200;

/// Counts the weights as if the blocks were BERT's, with 4d² in attention and 8d² in the feed-forward part, since a
/// stored run records only its model's depth and width.
double block_weights(const store::ModelRef& model) {
    return 12.0 * model.layers * model.hidden_size * model.hidden_size;
}

/// Counts the weights in the blocks' matrices and the word embeddings.
double stored_weights(const spec::ModelConfig& model) {
    const double attention = 2.0 * (model.heads + model.key_heads()) * model.head_size();
    const double feed_forward = (model.blocks.gated ? 3.0 : 2.0) * model.feed_forward_size;
    return (model.layers * (attention + feed_forward) + model.decoder.layers * attention) * model.hidden_size +
           static_cast<double>(model.vocabulary_size) * model.embedding_size;
}

/// Each weight costs two operations in the forward pass, and four in the backward pass.
double training_operations_per_token(const store::RunRecord& run) {
    const auto& methods = spec::methods();
    const auto declared = std::ranges::find(methods, run.method, &spec::Method::name);
    double cost = declared == methods.end() ? 1 : declared->cost;
    for (const auto& method : methods) {
        cost *= run.configuration.with.contains(method.name) ? method.cost : 1;
    }
    return 6 * block_weights(run.configuration.model) * cost;
}

std::optional<double> measured_speed(const fs::path& workspace) {
    double operations = 0;
    double seconds = 0;
    for (auto& run : store::Workspace::exists(workspace) ? store::Workspace::open(workspace).read_runs()
                                                         : std::vector<store::RunRecord>()) {
        if (run.training_tokens > 0 && run.provenance["host"] == store::host_name()) {
            operations += training_operations_per_token(run) * static_cast<double>(run.training_tokens);
            seconds += run.training_seconds;
        }
    }
    return seconds > 0 ? std::optional(operations / seconds) : std::nullopt;
}

double guessed_speed() {
    if (fs::exists("/proc/driver/nvidia/version")) {
        return guessed_gpu_speed;
    }
    const double core_speed = __builtin_cpu_supports("avx512bf16") ? guessed_bfloat16_core_speed : guessed_core_speed;
    return core_speed * std::thread::hardware_concurrency();
}

std::uint64_t free_space(fs::path folder) {
    for (folder = fs::absolute(folder); !fs::exists(folder);) {
        folder = folder.parent_path();
    }
    return fs::space(folder).available;
}

/// Adds up the operations and the disk space that runs need.
class Costing {
public:
    explicit Costing(const Plan& plan) : plan_(plan) {}

    void add(const store::RunRecord& run) {
        const auto& configuration = run.configuration;
        const auto& model = *std::ranges::find(plan_.models, configuration.model.name,
                                               [](const PlannedModel& planned) { return planned.reference.name; });
        const int epochs = configuration.imported ? 0 : spec::integer_of(configuration.training, "epochs");
        const auto snapshots = static_cast<double>(
            configuration.imported ? configuration.imported->steps.size()
                                   : spec::snapshot_schedule(plan_.storage, epochs, run.total_steps).size());
        const auto tokens = [&](const store::RowsRef& rows) {
            return tokens_of(model, rows, spec::integer_of(configuration.training, "max_length"),
                             configuration.task.embedding.has_value());
        };
        const double forward = 2 * block_weights(configuration.model);
        const double vector_bytes = spec::flag_of(plan_.storage, "vectors") ? 8.0 * model.config.hidden_size : 0;

        operations_ += epochs * tokens(configuration.task.train) * training_operations_per_token(run);
        for (const auto& [name, split] : configuration.task.splits) {
            const auto rows = static_cast<double>(split.rows.count);
            const double probed = std::max(0.0, snapshots - 1) * static_cast<double>(split.probe_rows);
            const double lower_layers =
                (snapshots + 1) * static_cast<double>(split.probe_rows * configuration.stored_layers.size());
            const double spectra =
                (snapshots + 1) * 32 * (model.config.layers + 1) * static_cast<double>(split.probe_rows);
            const double padded = rows * spec::padded_length(configuration.training);
            operations_ += forward * std::max(tokens(split.rows), padded) * (1 + probed / rows);
            // The pre-trained model's scores are computed once, and cached.
            const bool is_first = scored_before_.emplace(model.reference.name, split.documents.file).second;
            operations_ += forward * tokens(split.documents) * (is_first ? 2 : 1);
            snapshot_bytes_ += vector_bytes * (2 * rows + probed + lower_layers) + spectra;
        }
        if (configuration.task.predicts || !configuration.task.head_training.empty()) {
            operations_ += forward * tokens(configuration.task.predicts.value_or(configuration.task.train));
        }
        for (const auto& [name, probe] : configuration.task.probes) {
            operations_ += forward * (tokens(probe.train) + tokens(probe.eval.rows));
        }
        for (const auto& [name, task] : configuration.task.retention) {
            const double scored = tokens_of(model, task.eval.rows, task.max_length) +
                                  tokens_of(model, task.eval.documents, task.max_length);
            const auto between = spec::retention_schedule(plan_.storage, epochs * tokens(configuration.task.train),
                                                          scored, 0, run.total_steps);
            // The pre-trained model's vectors are computed once, and cached.
            const bool is_first = scored_before_.emplace(model.reference.name, name).second;
            operations_ += forward * scored * static_cast<double>(between.size() + (is_first ? 2 : 1));
        }
        const double weights = 4 * stored_weights(model.config);
        // A checkpoint that is only scored is not copied.
        if (run.total_steps > 0 && !configuration.imported) {
            weight_bytes_ += weights;
            largest_weights_ = std::max(largest_weights_, weights);
        }
    }

    double operations() const { return operations_; }

    double peak_bytes() const {
        // Trials keep their weights until the choice, so only "none" without probes lowers the peak.
        const bool keeps_weights = spec::choice_of(plan_.storage, "weights") != "none" || analyses_weights(plan_);
        // An unfinished run has weights and two moments, and the next checkpoint is written beside the last.
        const double unfinished = (plan_.study.scratch.empty() ? 6 : 1) * largest_weights_;
        return snapshot_bytes_ + (keeps_weights ? weight_bytes_ : 0) +
               unfinished * static_cast<double>(plan_.study.jobs.value_or(1));
    }

private:
    /// Estimates the total number of tokens from an evenly spaced sample of the rows. With `apart`, each of a row's
    /// texts is read by itself.
    double tokens_of(const PlannedModel& model, const store::RowsRef& reference, int max_length, bool apart = true) {
        const auto [entry, is_new] =
            tokens_.try_emplace(fmt::format("{} {} {} {}", model.reference.name, reference.file, max_length, apart));
        if (is_new && reference.count > 0) {
            const auto& rows = plan_.rows.rows(reference);
            const auto samples = std::min(rows.size(), length_sample_rows);
            for (std::size_t sample = 0; sample < samples; ++sample) {
                const auto& row = rows[sample * rows.size() / samples];
                auto length =
                    model.tokenizer.encode(row.text, apart ? std::nullopt : row.text_pair, max_length).ids.size();
                if (apart && row.text_pair) {
                    length += (1 + row.negatives.size()) *
                              model.tokenizer.encode(*row.text_pair, std::nullopt, max_length).ids.size();
                }
                entry->second += static_cast<double>(length * rows.size()) / static_cast<double>(samples);
            }
        }
        return entry->second;
    }

    const Plan& plan_;
    std::map<std::string, double> tokens_;
    std::set<std::pair<std::string, std::string>> scored_before_;
    double operations_ = 0;
    double snapshot_bytes_ = 0;
    double weight_bytes_ = 0;
    double largest_weights_ = 0;
};

} // namespace

std::string Estimate::text() const {
    const auto changes =
        changed_data.empty()
            ? ""
            : fmt::format(
                  ". Changed since the study last ran: {}; other rows get new runs, and the earlier runs are kept",
                  join(changed_data));
    if (finished_runs == runs) {
        return counted(runs, "run") + ", all finished" + changes;
    }
    return fmt::format("{}{}, {} {}, up to {} of disk ({} free){}", counted(runs, "run"),
                       finished_runs > 0 ? fmt::format(" ({} finished)", finished_runs) : "",
                       measured ? "about" : "at a guess", duration_text(seconds), bytes_text(bytes),
                       bytes_text(free_bytes), changes);
}

Estimate estimate_of(const Plan& plan, const fs::path& workspace) {
    const auto work = outstanding_work(plan, workspace);
    Costing costing(plan);
    for (const auto& run : work.runs) {
        costing.add(run);
    }
    const auto speed = measured_speed(workspace);
    Estimate estimate{.runs = work.runs.size() + work.finished,
                      .finished_runs = work.finished,
                      .seconds = costing.operations() / speed.value_or(guessed_speed()) +
                                 startup_seconds * static_cast<double>(work.runs.size()),
                      .measured = speed.has_value(),
                      .bytes = static_cast<std::uint64_t>(costing.peak_bytes()),
                      .free_bytes = free_space(workspace),
                      .changed_data = work.changed_data};

    for (const auto& [shortfall, count] : work.shortfalls) {
        estimate.shortfalls.push_back(
            fmt::format("{} {}.", counted(count, "finished run is", "finished runs are"), shortfall));
    }
    if (!work.shortfalls.empty()) {
        estimate.shortfalls.emplace_back(plan.redo ? "Such runs are trained again."
                                                   : "`eigenscope run --redo` trains such runs again.");
    }
    estimate.shortfalls.insert(estimate.shortfalls.end(), work.notes.begin(), work.notes.end());
    const auto* budget = std::get_if<double>(&plan.storage.at("budget_gb"));
    const auto needs_more_than = [&](const std::string& limit) {
        return fmt::format(R"(the study needs up to {}, more than {}; under [storage], weights = "none" or )"
                           "vectors = false needs less",
                           bytes_text(estimate.bytes), limit);
    };
    if (budget != nullptr && static_cast<double>(estimate.bytes) > *budget * 1e9) {
        estimate.obstacle = needs_more_than(fmt::format("its budget_gb = {}", *budget));
    } else if (estimate.bytes > estimate.free_bytes) {
        estimate.obstacle = needs_more_than(fmt::format("the {} that are free", bytes_text(estimate.free_bytes)));
    }
    return estimate;
}

} // namespace eigenscope::study
