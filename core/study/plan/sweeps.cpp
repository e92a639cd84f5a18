#include "core/study/plan/sweeps.hpp"

#include "core/base/random.hpp"
#include "core/hub/sha256.hpp"
#include "core/spec/methods.hpp"
#include "core/spec/splits.hpp"
#include "core/spec/training.hpp"
#include "core/study/plan/prototype.hpp"
#include "core/study/plan/run_identity.hpp"
#include "core/study/settings/variants.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

namespace eigenscope::study {
namespace {

/// Every retrained head trains for this many epochs, as in the decoupling paper.
constexpr int head_epochs = 3;

/// Returns the index of the bias-only sweep for a setup's training rows, and adds it if it is new. It takes from the
/// main run only the settings for running the model, so that one serves all methods, rates and seeds.
std::size_t bias_only_sweep(Plan& plan, const Setup& setup, const Variant& main) {
    if (!setup.task.train) {
        throw InputError(R"(decouple = true retrains heads, so the task needs training rows; add train = "FILE")");
    }
    const auto& model = plan.models[setup.model].config;
    auto settings = plan.bias;
    auto rows = plan.rows.rows(setup.draw.train);
    Random(derive_seed(setup.draw.data_seed, "bias-only rows")).shuffle(rows);
    rows.resize(std::min<std::size_t>(rows.size(), spec::integer_of(settings, "rows")));
    settings.erase("rows");
    for (const auto* key :
         {"max_length", "precision", "device", "micro_batch_size", "head_pooling", "head_start", "follow_checkpoint"}) {
        settings[key] = main.training.at(key);
    }

    auto draw = setup.draw;
    draw.train = plan.rows.add(std::move(rows));
    std::erase_if(draw.splits, [](const auto& split) {
        return split.first != spec::eval_split && split.first != spec::holdout_split;
    });
    const auto head = choose_head(model.head_labels, {}, *setup.task.eval, true);
    auto run = prototype_of(plan, {setup.model, setup.condition, setup.task, draw},
                            {{.training = spec::resolve(spec::training_parameters(model), settings)}}, head);
    run.method = "bias-only";
    run.seed = draw.data_seed;
    run.configuration.method_revision = spec::find_method("std").revision;
    run.configuration.task.predicts = setup.draw.train;
    const auto identity = fmt::format("{}{}predicts={}\n", data_identity(run.configuration.task),
                                      method_identity("std", run.configuration, model), setup.draw.train.hash);

    const auto equal = std::ranges::find_if(plan.sweeps, [&](const Sweep& other) {
        return other.condition == setup.condition && other.trials.front().identity == identity;
    });
    const auto index = equal - plan.sweeps.begin();
    if (equal == plan.sweeps.end()) {
        plan.sweeps.push_back({setup.model, setup.condition, "Bias-only", "", {{"", run, identity}}, Role::bias_only});
    }
    return index;
}

void check_suits_task(const MethodEntry& method, const Variant& variant, const Setup& setup) {
    const auto& kind = *setup.task.kind;
    const auto require = [&](const std::string& what, spec::Capability needed) {
        if (!kind.has(needed)) {
            throw InputError("{}; keep the method to other tasks with tasks = [...]", kind.refusal(what, needed));
        }
    };
    auto methods = variant.with;
    methods[method.name];
    for (const auto& name : std::views::keys(methods)) {
        for (const auto needed : spec::find_method(name).needs) {
            require(name, needed);
        }
    }
    if (kind.has(spec::Capability::scored_from_vectors) && spec::stated_head_pooling(variant.training)) {
        throw InputError("head_pooling is for a head, and a {} task pools as its checkpoint says; remove it, or move "
                         "it to the other tasks' [task.training]",
                         kind.name);
    }
    if (spec::choice_of(variant.training, "debias") != "none") {
        require("debiasing", spec::Capability::debiasing);
    }
    const bool checks = spec::checks_of(variant.training, setup.draw.train.count).has_value();
    if (checks && spec::integer_of(variant.training, "epochs") > 0 &&
        !setup.draw.splits.contains(spec::holdout_split)) {
        throw InputError(
            "keep_best and patience go by held-out rows, never the evaluation rows, and the task has none; "
            "give it holdout_size = {}",
            std::clamp<std::size_t>(setup.draw.train.count / 10, 1, 1000));
    }
    if (!checks && variant.training.at("check_every") != spec::Value()) {
        throw InputError("check_every is for keep_best = true or patience; add one, or remove it");
    }
}

/// A very high rate gets a note and no error, since a study may want to see a run diverge.
void note_high_rates(const Variant& variant, const Progress& progress) {
    for (const auto* values : {&variant.training, &variant.parameters}) {
        for (const auto& [key, value] : *values) {
            const auto* rate = key.ends_with("learning_rate") ? std::get_if<double>(&value) : nullptr;
            if (rate != nullptr && *rate > 1) {
                const double meant = *rate / std::pow(10, 2 * std::floor(std::log10(*rate)));
                progress.note(fmt::format("{} = {:g} is far too high for training to converge; did you mean {:g}?", key,
                                          *rate, meant < 0.1 ? meant : *rate * 1e-5));
            }
        }
    }
}

} // namespace

Trial make_trial(Plan& plan, const Setup& setup, const Variant& variant, store::RunRecord run, std::string identity) {
    Trial trial{variant.setting, std::move(run), std::move(identity)};
    auto& task = trial.prototype.configuration.task;
    const bool decouples = plan.study.decouple && setup.task.kind->has(spec::Capability::debiasing);
    task.direct_probe = plan.study.direct_probe && setup.task.kind->has(spec::Capability::class_labels);
    if (decouples) {
        task.head_training = variant.training;
        task.head_training["epochs"] = head_epochs;
        if (const auto rate = plan.study.retrain_learning_rate) {
            task.head_training["learning_rate"] = *rate;
            task.head_training["head_learning_rate"] = {};
        }
    }
    const bool debiased = spec::choice_of(variant.training, "debias") != "none";
    if (debiased || decouples) {
        trial.helper = bias_only_sweep(plan, setup, variant);
    }
    if (debiased) {
        const auto& helper = plan.sweeps[*trial.helper].trials.front();
        trial.identity += fmt::format("bias_seed={}\n{}", helper.prototype.seed, helper.identity);
    }
    return trial;
}

KeptSettings kept_for(const Plan& plan, const Setup& setup, const MethodEntry& method) {
    const auto& model = plan.models[setup.model];
    const auto config = config_of(plan, setup);
    auto kept = plan.locked.of(setup.task.entry, method, plan.study.models[setup.model], config);
    const auto usual = spec::resolve(spec::training_parameters(config), {});
    for (const auto& [key, value] : settings_in_effect(usual, model, *setup.task.kind)) {
        if (value != usual.at(key)) {
            kept.values.erase(key);
        }
    }
    return kept;
}

void add_method(Plan& plan, const Setup& setup, const MethodEntry& method, const Progress& progress) {
    const auto model = config_of(plan, setup);
    const auto& declared = spec::find_method(spec::find_method(method.name).debias.empty() ? method.name : "std");
    const auto first_own = plan.sweeps.size();
    // Methods are added setup by setup, so this setup's sweeps are the last.
    std::map<std::string, std::size_t> by_series;
    for (auto index = first_own; index > 0 && plan.sweeps[index - 1].condition == setup.condition; --index) {
        by_series[plan.sweeps[index - 1].series] = index - 1;
    }
    const bool has_holdout = setup.draw.splits.contains(spec::holdout_split);
    for (const auto& variant : variants_of(plan.study, setup.task.entry, method, plan.study.models[setup.model], model,
                                           has_holdout, kept_for(plan, setup, method))) {
        if (!variant.note.empty()) {
            progress.note(variant.note);
        }
        note_high_rates(variant, progress);
        check_suits_task(method, variant, setup);
        const bool trains = spec::integer_of(variant.training, "epochs") > 0;
        if (trains && !setup.task.train) {
            throw InputError(R"(the task has no training rows; add train = "FILE", or epochs = 0 to only evaluate)");
        }
        const auto head = head_for(model.head_labels, setup.task.entry.head_labels, setup.task, trains);
        progress.note(fmt::format("{}: {}", setup.task.entry.name, head.note));
        auto run = prototype_of(plan, setup, variant, head);
        run.method = method.name;
        run.configuration.method_revision = declared.revision;
        const auto identity =
            data_identity(run.configuration.task) + method_identity(declared.name, run.configuration, model);
        auto trial = make_trial(plan, setup, variant, std::move(run), identity);

        const auto [entry, is_new] = by_series.try_emplace(variant.series, plan.sweeps.size());
        if (is_new) {
            plan.sweeps.push_back({setup.model, setup.condition, variant.series, variant.family});
            plan.sweeps.back().settings = {plan.study.models[setup.model],
                                           model.layers,
                                           model.hidden_size,
                                           setup.task.entry.name,
                                           method.name,
                                           variant.parameters,
                                           variant.with,
                                           variant.training,
                                           variant.shares_rates};
        } else if (entry->second < first_own) {
            throw InputError("two [[method]] tables would both be called '{}'; remove one or give it a title",
                             variant.series);
        }
        plan.sweeps[entry->second].trials.push_back(std::move(trial));
    }
}

} // namespace eigenscope::study
