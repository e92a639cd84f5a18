#include "core/results/runs/run_details.hpp"

#include "core/base/strings.hpp"
#include "core/evaluation/retention.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace eigenscope::results {
namespace {

using Facts = std::vector<std::pair<std::string, std::string>>;

Facts state_facts(const store::RunRecord& run) {
    Facts facts{{"id", run.id},
                {"status", std::string(store::status_name(run.status))},
                {"error", run.error},
                {"failed", run.failed ? run.failure_text() + " on " + run.failed_on : ""},
                {"step", fmt::format("{} of {}", run.step, run.total_steps)},
                {"kept", run.best_step > 0 ? fmt::format("step {}, the best on the held-out rows in {} steps",
                                                         run.best_step, run.last_trained_step)
                                           : ""},
                {"notes", join(run.notes, "\n")}};
    for (const store::PenaltyWarning& warning : run.warnings) {
        facts.emplace_back(warning.method + " warning", warning.text);
    }
    if (run.training_seconds > 0) {
        facts.emplace_back("training", fmt::format("{}, {:.0f} tokens/s", duration_text(run.training_seconds),
                                                   run.training_tokens / run.training_seconds));
    }
    return facts;
}

Facts score_facts(const store::RunRecord& run) {
    Facts facts;
    for (const auto& [split, scores] : run.scores) {
        for (const auto& [metric, score] : scores) {
            facts.emplace_back(split + " " + metric, std::isnan(score) ? ""
                                                     : analysis::find_metric(metric).unit == "%"
                                                         ? fmt::format("{:.2f}", 100 * score)
                                                         : fmt::format("{:.4g} (not in %)", score));
        }
    }
    return facts;
}

Facts retention_facts(const store::RunRecord& run) {
    Facts facts;
    for (const store::ValueKey& key : evaluation::retention_keys(run, {})) {
        const store::Scores before = evaluation::stored_retention(run, key.set, 0);
        for (const auto& [name, after] : evaluation::stored_retention(run, key.set, store::last_step)) {
            const bool has_start = name != evaluation::neighbours_kept && before.contains(name);
            facts.emplace_back(key.set + " " + name,
                               has_start ? fmt::format("{:.2f} → {:.2f}", 100 * before.at(name), 100 * after)
                                         : fmt::format("{:.2f}", 100 * after));
        }
    }
    if (run.configuration.task.retention.empty()) {
        facts.emplace_back(store::general_set, "not measured");
    }
    return facts;
}

Facts value_facts(const spec::Values& values, Facts facts = {}) {
    for (const auto& [name, value] : values) {
        facts.emplace_back(name, spec::value_text(value));
    }
    return facts;
}

Facts task_facts(const store::RunRecord& run) {
    const store::TaskSettings& task = run.configuration.task;
    const bool is_foreign = !run.is_trained_here();
    const bool picks_a_class = store::kind_of(task).has(spec::Capability::class_predictions);
    Facts facts{{"model", run.configuration.model.name},
                {"task", task.name},
                {"metric", is_foreign && task.outputs.empty() ? "" : task.metric},
                {"kind", task.kind},
                {picks_a_class ? "classes" : "outputs", task.embedding ? "" : join(task.outputs)},
                {"head", is_foreign        ? ""
                         : task.keeps_head ? "the checkpoint's own"
                                           : "new"},
                {"head reads", run.configuration.head_pooling},
                {"training rows", std::to_string(task.train.count)},
                {"data seed", std::to_string(task.data_seed)},
                {"label noise", fmt::format("{}", task.label_noise)}};
    for (const auto& [name, split] : task.splits) {
        facts.emplace_back(name + " rows", std::to_string(split.rows.count));
    }
    return facts;
}

Facts load_facts(const store::RunRecord& run) {
    Facts facts;
    for (const auto& [outcome, tensors] : run.load_report) {
        const bool listed = outcome != "loaded" && !tensors.empty();
        facts.emplace_back(outcome, listed ? join(tensors, "\n") : counted(tensors.size(), "tensor"));
    }
    return facts;
}

Facts method_facts(const store::RunRecord& run) {
    const store::RunConfiguration& settings = run.configuration;
    Facts facts = value_facts(settings.parameters, {{"method", run.method},
                                                    {"revision", std::to_string(settings.method_revision)},
                                                    {"seed", std::to_string(run.seed)}});
    for (const auto& [companion, parameters] : settings.with) {
        for (const auto& [name, value] : parameters) {
            facts.emplace_back(companion + '.' + name, spec::value_text(value));
        }
    }
    for (const auto& [method, weight] : run.penalty_weights) {
        facts.emplace_back(method == run.method ? "lambda in effect" : method + ".lambda in effect",
                           fmt::format("{:.3g}", weight));
    }
    if (run.trainable_parameters > 0) {
        facts.emplace_back("trainable parameters", std::to_string(run.trainable_parameters));
    }
    return facts;
}

Facts provenance_facts(const store::RunRecord& run) {
    constexpr std::array chosen_on{"", "the evaluation rows", "other rows", "unknown rows"};
    const store::RunOrigin& origin = run.origin;
    Facts facts{{"checkpoint chosen on", chosen_on.at(static_cast<std::size_t>(origin.chosen_on))},
                {"attempt", origin.attempt > 0 ? std::to_string(origin.attempt) : ""},
                {"output folder", origin.output_dir}};
    facts.insert(facts.end(), run.provenance.begin(), run.provenance.end());
    return facts;
}

std::vector<std::pair<std::string, Facts>> sections_of(const store::RunRecord& run) {
    const store::RunConfiguration& settings = run.configuration;
    return {{"Run", state_facts(run)},
            {"Method", method_facts(run)},
            {"Training", value_facts(settings.training)},
            {"Scores (%)", score_facts(run)},
            {"Retention (%)", retention_facts(run)},
            {"Model and task", task_facts(run)},
            {"Storage", value_facts(settings.storage)},
            {"Provenance", provenance_facts(run)},
            {"Load report", load_facts(run)}};
}

} // namespace

bool Detail::differs() const {
    return std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
}

std::vector<Detail> run_details(const std::vector<Member>& runs) {
    std::vector<std::vector<Detail>> by_section;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        auto sections = sections_of(runs[run].judged());
        sections.front().second.emplace_back("damage", join(runs[run].stored.damage, "\n"));
        by_section.resize(sections.size());
        for (std::size_t section = 0; section < sections.size(); ++section) {
            std::vector<Detail>& details = by_section[section];
            for (const auto& [name, value] : sections[section].second) {
                auto detail = std::ranges::find(details, name, &Detail::name);
                if (detail == details.end()) {
                    detail =
                        details.insert(detail, {sections[section].first, name, std::vector<std::string>(runs.size())});
                }
                detail->values[run] = value;
            }
        }
    }
    std::vector<Detail> all;
    for (const std::vector<Detail>& details : by_section) {
        std::ranges::copy_if(details, std::back_inserter(all),
                             [](const Detail& detail) { return detail.differs() || !detail.values.front().empty(); });
    }
    return all;
}

} // namespace eigenscope::results
