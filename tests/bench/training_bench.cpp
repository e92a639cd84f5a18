// Eigenscope's side of bench.py. Answers each JSON job on standard input with a line.
#include "core/base/stopwatch.hpp"
#include "core/model/hardware.hpp"
#include "core/spec/methods.hpp"
#include "core/train/trainer.hpp"
#include "tests/bench/peak_memory.hpp"

#include <nlohmann/json.hpp>

#include <iostream>

namespace {

using namespace eigenscope;
using nlohmann::json;

std::vector<spec::Tokens> rows_of(const json& rows) {
    std::vector<spec::Tokens> tokens;
    for (const auto& row : rows) {
        tokens.push_back({.ids = row.at("input_ids"), .type_ids = row.at("token_type_ids")});
    }
    return tokens;
}

train::TrainingSetup setup_of(const json& asked, const json& rows) {
    const auto folder = asked.at("model").get<std::string>();
    const auto config = spec::read_model_config(folder);
    const auto& method = spec::find_method(asked.at("method").get<std::string>());
    const spec::Values settings = {{"batch_size", asked.at("batch").get<std::int64_t>()},
                                   {"shuffle", false},
                                   {"warmup_ratio", 0.0},
                                   {"precision", asked.at("precision").get<std::string>()},
                                   {"device", asked.at("device").get<std::string>()}};
    train::TrainingSetup setup{.model_folder = folder,
                               .settings =
                                   spec::TrainingSettings(spec::resolve(spec::training_parameters(config), settings)),
                               .method = method.name,
                               .parameters = spec::resolve_method(method, config, {}),
                               .texts = rows_of(rows)};
    for (const auto& row : rows) {
        setup.labels.classes.push_back(row.at("label"));
    }
    return setup;
}

/// Computes REPINA's targets for the rows that are trained on, and hands them to a job that lists further rows.
struct SampleTargets : train::TargetCache {
    std::optional<train::Targets> targets;

    std::optional<train::Targets> find(const std::string& /*key*/) override { return targets; }
    void keep(const std::string& /*key*/, const train::Targets& computed) override { targets = computed; }
};

/// Makes the updates, reads their losses as late as a run does, and returns how many were replayed from graphs.
int make_updates(train::Trainer& trainer, int count) {
    int replayed = 0;
    for (int left = count - 1; left >= 0; --left) {
        trainer.queue_update();
        while (trainer.unread_updates() > std::min(left, trainer.updates_ahead())) {
            const auto update = trainer.read_update();
            replayed += update.replayed ? 1 : 0;
            std::cerr << update.note << (update.note.empty() ? "" : "\n");
        }
    }
    return replayed;
}

/// `rows` starts with one batch to warm up and the timed ones. The rest are there so that the optimiser has every
/// word of the task to update, as in a whole run.
json time_training(const json& asked) {
    auto rows = asked.at("rows");
    const int batch = asked.at("batch");
    const int timed = asked.at("timed");
    const json timed_rows(rows.begin() + batch, rows.begin() + batch + timed);
    int warming_rows = batch;
    // A GPU warms up on the timed rows, as the compiled peer does, since a graph is replayed from the third batch of
    // its size on.
    for (int pass = 0; pass < 2 && asked.at("device") == "cuda"; ++pass) {
        rows.insert(rows.begin() + batch, timed_rows.begin(), timed_rows.end());
        warming_rows += timed;
    }
    auto setup = setup_of(asked, rows);
    SampleTargets cache;
    double target_seconds = 0;
    if (setup.method != "std") {
        auto sample = setup_of(asked, timed_rows);
        sample.cache = &cache;
        train::Trainer(sample, {}).start({});
        target_seconds = std::exchange(cache.targets->seconds, 0);
        auto& matrix = cache.targets->values;
        matrix.values.insert(matrix.values.begin(), warming_rows * matrix.columns, 0);
        matrix.rows = rows.size();
        matrix.values.resize(matrix.rows * matrix.columns);
        setup.cache = &cache;
    }
    train::Trainer trainer(setup, {});
    trainer.start({});
    make_updates(trainer, warming_rows / batch);
    const Stopwatch stopwatch;
    const int replayed = make_updates(trainer, timed / batch);
    return {{"seconds", stopwatch.seconds() + target_seconds / setup.settings.epochs}, {"replayed", replayed}};
}

} // namespace

int main() try {
    model::keep_few_kernels();
    for (std::string line; std::getline(std::cin, line);) {
        const auto asked = json::parse(line);
        auto measured = time_training(asked);
        measured["peak_bytes"] = peak_memory();
        std::cout << measured << '\n' << std::flush;
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
