// Eigenscope's side of bench.py. Answers each JSON job on standard input with a line.
#include "core/model/hardware.hpp"
#include "core/spec/defaults.hpp"
#include "core/train/stopwatch.hpp"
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

train::Job job_of(const json& asked, const json& rows) {
    const auto folder = asked.at("model").get<std::string>();
    const auto config = spec::read_model_config(folder);
    const auto& method = spec::find_method(asked.at("method").get<std::string>());
    const spec::Values settings = {{"batch_size", asked.at("batch").get<std::int64_t>()},
                                   {"shuffle", false},
                                   {"warmup_ratio", 0.0},
                                   {"precision", asked.at("precision").get<std::string>()},
                                   {"device", asked.at("device").get<std::string>()}};
    train::Job job{.model_folder = folder,
                   .settings = spec::TrainingSettings(spec::resolve(spec::training_parameters(config), settings)),
                   .method = method.name,
                   .parameters = spec::resolve_method(method, config, {}),
                   .rows = rows_of(rows)};
    for (const auto& row : rows) {
        job.labels.push_back(row.at("label"));
    }
    return job;
}

/// Computes REPINA's targets for the rows that are trained on, and hands them to a job that lists further rows.
struct SampleTargets : train::TargetCache {
    std::optional<train::Targets> targets;

    std::optional<train::Targets> find(const std::string& /*key*/) override { return targets; }
    void keep(const std::string& /*key*/, const train::Targets& computed) override { targets = computed; }
};

/// `rows` starts with one batch to warm up and the timed ones. The rest are there so that the optimiser has every
/// word of the task to update, as in a whole run.
json time_training(const json& asked) {
    const auto& rows = asked.at("rows");
    const int batch = asked.at("batch");
    const int timed = asked.at("timed");
    auto job = job_of(asked, rows);
    SampleTargets cache;
    double target_seconds = 0;
    if (job.method != "std") {
        auto sample = job_of(asked, json(rows.begin() + batch, rows.begin() + batch + timed));
        sample.cache = &cache;
        train::Trainer(sample, {}).start({});
        target_seconds = std::exchange(cache.targets->seconds, 0);
        auto& matrix = cache.targets->values;
        matrix.values.insert(matrix.values.begin(), batch * matrix.columns, 0);
        matrix.rows = rows.size();
        matrix.values.resize(matrix.rows * matrix.columns);
        job.cache = &cache;
    }
    train::Trainer trainer(job, {});
    trainer.start({});
    trainer.update();
    double seconds = 0;
    for (int done = 0; done < timed; done += batch) {
        seconds += trainer.update().seconds;
    }
    return {{"seconds", seconds + target_seconds / job.settings.epochs}};
}

json time_embedding(const json& asked) {
    const auto rows = rows_of(asked.at("rows"));
    const train::LoadedModel model(asked.at("model").get<std::string>(), asked.at("device"), asked.at("precision"));
    const auto warm_up = std::span(rows).first(asked.at("batch"));
    model.encode(warm_up, {}, {});
    const train::Stopwatch stopwatch;
    model.encode(std::span(rows).subspan(warm_up.size(), asked.at("timed")), {}, {});
    return {{"seconds", stopwatch.seconds()}};
}

} // namespace

int main() try {
    model::keep_few_kernels();
    for (std::string line; std::getline(std::cin, line);) {
        const auto asked = json::parse(line);
        auto measured = asked.at("method") == "embed" ? time_embedding(asked) : time_training(asked);
        measured["peak_bytes"] = peak_memory();
        std::cout << measured << '\n' << std::flush;
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
