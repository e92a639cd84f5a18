#include "core/results/report/training_sentences.hpp"

#include "core/base/strings.hpp"
#include "core/results/wording/lists.hpp"
#include "core/spec/training.hpp"

#include <algorithm>
#include <ranges>

namespace eigenscope::results {
namespace {

/// The phrase that describes one key of [training].
struct Wording {
    std::string key;
    /// A format string that takes the value, or a list of values.
    std::string pattern;
    /// The value that turns the setting off, and the phrase for that case. A setting that is not stated is off too.
    std::string off;
    std::string when_off;
};

const std::vector<Wording>& wordings() {
    static const std::vector<Wording> all{
        {"batch_size", "batches of {} rows"},
        {"max_length", "inputs truncated to {} tokens"},
        {"learning_rate", "a peak learning rate of {}"},
        {"head_learning_rate", "a peak learning rate of {} for the head", "", "no separate learning rate for the head"},
        {"head_start", "a new head initialised at the scale of torch.nn.Linear", "transformers",
         "a head initialised as in transformers"},
        {"query_length", "queries truncated to {} tokens", "", "queries of that length too"},
        {"similarity_loss", "the loss {}", "", "the task's usual loss"},
        {"cosine_scale", "cosines scaled by {}", "", "no scale on cosines"},
        {"layer_decay", "a layer-wise learning rate decay of {}", "1", "no layer-wise learning rate decay"},
        {"warmup_ratio", "linear warm-up over {} of the updates", "0", "no warm-up"},
        {"weight_decay", "weight decay {}", "0", "no weight decay"},
        {"max_grad_norm", "gradients clipped at a norm of {}", "0", "no gradient clipping"},
        {"dropout", "a dropout of {}", "", "the model's own dropout"},
        {"shuffle", "rows in the file's order", "true", "shuffled rows"}};
    return all;
}

template <typename Words>
std::string each_of(const RunList& runs, const Words& words) {
    std::vector<std::string> all;
    std::ranges::transform(runs, std::back_inserter(all), [&](const Member& member) { return words(member.run()); });
    return listed(all, "or");
}

/// The setting's value as text, or an empty string if the setting is off.
std::string stated_value(const store::RunRecord& run, const Wording& wording) {
    const auto found = run.configuration.training.find(wording.key);
    if (found == run.configuration.training.end() || found->second == spec::Value()) {
        return {};
    }
    const std::string text = spec::value_text(found->second);
    const auto number = parse_number(text);
    return text == wording.off || (number && number == parse_number(wording.off)) ? "" : text;
}

std::optional<spec::Checks> checks_in(const store::RunRecord& run) {
    return spec::checks_of(run.configuration.training, run.configuration.task.train.count);
}

/// A phrase for the epochs, followed by one for each of `wordings()`.
std::vector<std::string> setting_phrases(const RunList& runs) {
    const bool may_stop = std::ranges::any_of(
        runs, [](const Member& member) { return checks_in(member.run()).value_or(spec::Checks()).patience > 0; });
    const std::string epochs = each_of(runs, [](const auto& run) { return stated_value(run, {"epochs"}); });
    std::vector<std::string> phrases{
        fmt::format("{}{} epoch{}", may_stop ? "at most " : "", epochs, epochs == "1" ? "" : "s")};
    for (const Wording& wording : wordings()) {
        const auto value = [&](const store::RunRecord& run) { return stated_value(run, wording); };
        const std::string values = each_of(runs, value);
        const bool ever_off = std::ranges::any_of(runs, [&](const Member& own) { return value(own.run()).empty(); });
        phrases.push_back(listed({values.empty() ? "" : fmt::format(fmt::runtime(wording.pattern), values),
                                  ever_off ? wording.when_off : ""},
                                 "or"));
    }
    return phrases;
}

/// The range of that step count over the runs, such as "15" or "15 to 45".
std::string span_of(const RunList& runs, int store::RunOutcome::* steps) {
    const auto [least, most] =
        std::ranges::minmax(runs | std::views::transform([&](const Member& member) { return member.run().*steps; }));
    return least == most ? std::to_string(least) : fmt::format("{} to {}", least, most);
}

/// Describes the checks and early stopping of runs that kept their best step on the held-out rows.
std::string best_step_sentences(const std::string& subject, const RunList& runs) {
    const auto of_checks = [&](int spec::Checks::* field) {
        return each_of(runs, [&](const store::RunRecord& run) {
            const int number = checks_in(run).value_or(spec::Checks()).*field;
            return number > 0 ? std::to_string(number) : "";
        });
    };
    const std::string patience = of_checks(&spec::Checks::patience);
    const std::string held_out = each_of(runs, [](const store::RunRecord& run) {
        const auto& splits = run.configuration.task.splits;
        return splits.contains(spec::holdout_split) ? std::to_string(splits.at(spec::holdout_split).rows.count) : "";
    });
    return fmt::format(
        "{} was scored on {} held-out rows every {} updates, and the weights of the best checkpoint were kept. "
        "{}Training ended after {} updates, and the kept weights were those of step {}. ",
        subject, held_out, of_checks(&spec::Checks::interval),
        patience.empty() ? ""
                         : fmt::format("Training stopped early after {} evaluation{} without improvement. ", patience,
                                       patience == "1" ? "" : "s"),
        span_of(runs, &store::RunOutcome::last_trained_step), span_of(runs, &store::RunOutcome::best_step));
}

} // namespace

std::string training_sentences(const RunsBySeries& trained) {
    const std::vector<std::string> usual = setting_phrases(trained.front().second);
    // Series that depart from the first in the same way share a sentence.
    std::vector<std::pair<std::string, std::vector<std::string>>> departures;
    RunList all;
    RunList checked;
    std::vector<std::string> checked_series;
    for (const auto& [series, runs] : trained) {
        std::vector<std::string> own = setting_phrases(runs);
        for (std::size_t phrase = 0; phrase < own.size(); ++phrase) {
            own[phrase] = own[phrase] == usual[phrase] ? "" : own[phrase];
        }
        const std::string words = listed(own, "and");
        const auto known = std::ranges::find(departures, words, [](const auto& entry) { return entry.first; });
        (known != departures.end() ? *known : departures.emplace_back(words, 0)).second.push_back(series);
        for (const Member& member : runs) {
            all.push_back(member);
            if (member.run().best_step > 0) {
                checked.push_back(member);
                checked_series.push_back(series);
            }
        }
    }
    // A setting that is off by default is mentioned only if it is on.
    std::vector<std::string> told(usual.begin() + 1, usual.end());
    for (std::size_t phrase = 0; const Wording& wording : wordings()) {
        told[phrase] = told[phrase] == wording.when_off && wording.off != "0" ? "" : told[phrase];
        ++phrase;
    }
    std::string text = fmt::format("Training used AdamW with a linearly decaying learning rate for {}, with {}. ",
                                   usual.front(), listed(told, "and"));
    for (const auto& [words, series] : departures) {
        text += words.empty() ? "" : fmt::format("{} instead had {}. ", listed(series, "and"), words);
    }
    if (!checked.empty()) {
        const bool is_all = checked.size() == all.size();
        text += best_step_sentences(is_all ? "Each run" : "Each run of " + listed(checked_series, "and"), checked);
    }
    const auto from_provenance = [&](const std::string& key) {
        return each_of(all, [&](const store::RunRecord& run) { return run.noted(key); });
    };
    return text +
           fmt::format("Training ran in {} on {}. ", from_provenance("precision"), from_provenance("device_name"));
}

} // namespace eigenscope::results
