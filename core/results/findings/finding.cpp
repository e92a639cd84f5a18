#include "core/results/findings/finding.hpp"

#include "core/results/findings/rules.hpp"
#include "core/results/wording/escaping.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace eigenscope::results {

std::string Finding::kind() const {
    return difference       ? "difference"
           : collapse       ? "collapse"
           : retention      ? "retention"
           : recommendation ? "recommendation"
           : change         ? "change"
           : group          ? "group"
                            : "warning";
}

std::string Subject::condition_words() const {
    return condition_names(table.study()).at(condition);
}

std::string Subject::count_words(std::size_t count) const {
    const std::size_t all = runs().size();
    return all == 1 ? "its one run" : count == all ? "every run" : fmt::format("{} of {} runs", count, all);
}

Finding Subject::finding(Finding::Rank rank, std::string text, std::string page) const {
    const store::Condition& rows = table.study().conditions.at(condition);
    Finding found{.rank = rank,
                  .text = std::move(text),
                  .study = table.study().name,
                  .task = rows.task,
                  .series = series,
                  .view = {.page = std::move(page), .selection = {table.study().name, condition_key(rows)}}};
    for (const Member& member : runs()) {
        found.method = member.run().methods_text();
        found.view.runs.push_back(member.run().id);
    }
    return found;
}

Finding Subject::warning(Finding::Rank rank, std::string about, std::string text, std::string page) const {
    Finding found = finding(rank, std::move(text), std::move(page));
    found.about = std::move(about);
    return found;
}

std::vector<Finding> findings_of(const Source& source, Differences wanted, const Progress& progress) {
    // Finding groups reads all of a run's vectors, which would be slow for every method on every task of a large study.
    constexpr std::size_t most_searched_for_groups = 24;
    std::size_t searched_subjects = 0;
    const RunTable table(source, progress.stop);
    std::vector<Finding> findings;
    for (const std::size_t condition : table.conditions()) {
        const TradeOff trade = trade_off_in(table, condition);
        if (auto advice = advice_on(table, condition, trade)) {
            findings.push_back(std::move(*advice));
        }
        if (table.has_tests()) {
            add_differences(table, condition, wanted, progress, findings);
        }
        table.try_reading([&] { add_data_warnings(table, condition, findings); });
        for (const std::string& series : table.series()) {
            throw_if_cancelled(progress.stop);
            const Subject subject{table, condition, series};
            // A bias-only model is meant to be poor.
            if (subject.runs().empty() || subject.runs().front().run().configuration.task.predicts) {
                continue;
            }
            table.try_reading([&] { add_run_warnings(subject, findings); });
            add_origin_warnings(subject, findings);
            const auto changes = retention_changes(table, condition, series, trade.sets);
            add_retention(subject, changes, findings);
            add_change(subject, findings);
            if (searched_subjects++ < most_searched_for_groups) {
                table.try_reading([&] { add_groups(subject, progress, findings); });
            }
            std::vector<Finding> faults = challenge_faults(subject);
            table.try_reading([&] {
                if (auto collapse = collapse_of(subject, changes, progress)) {
                    if (!faults.empty()) {
                        collapse->fault = faults.front().fault;
                        collapse->text += " " + faults.front().text;
                    }
                    findings.push_back(std::move(*collapse));
                    faults.erase(faults.begin(), faults.begin() + (faults.empty() ? 0 : 1));
                }
            });
            for (Finding& fault : faults) {
                fault.text = subject.words() + ": " + fault.text;
                findings.push_back(std::move(fault));
            }
        }
    }
    add_study_warnings(table, findings);
    std::ranges::stable_sort(findings, {}, &Finding::rank);
    return findings;
}

std::string findings_text(const std::vector<Finding>& findings, bool names_studies) {
    std::string text;
    for (const Finding& found : findings) {
        text += printable(fmt::format("{}{}{}", names_studies ? found.study + ": " : "",
                                      found.kind() == "warning" ? "Warning: " : "", found.text)) +
                '\n';
    }
    return text;
}

std::string findings_json(const std::vector<Finding>& findings) {
    auto list = nlohmann::ordered_json::array();
    for (const Finding& found : findings) {
        nlohmann::ordered_json entry{{"kind", found.kind()},   {"study", found.study},   {"task", found.task},
                                     {"method", found.method}, {"series", found.series}, {"text", found.text}};
        if (const auto& own = found.difference) {
            entry.update({{"baseline", own->baseline},
                          {"quantity", own->quantity},
                          {"split", own->split},
                          {"estimate", own->estimate},
                          {"low", own->low},
                          {"high", own->high},
                          {"p", own->p_value},
                          {"verdict", own->verdict}});
        } else if (const auto& lost = found.collapse) {
            entry.update({{"pooling", lost->pooling},
                          {"layers", lost->layers},
                          {"step", lost->step},
                          {"loss", lost->loss},
                          {"harm", lost->harm}});
        } else if (const auto& kept = found.retention) {
            entry.update({{"on", kept->on},
                          {"quantity", kept->quantity},
                          {"before", kept->before},
                          {"after", kept->after},
                          {"low", kept->low},
                          {"high", kept->high},
                          {"verdict", kept->verdict}});
        } else if (const auto& moved = found.change) {
            entry.update({{"pooling", moved->pooling},
                          {"layer", moved->layer},
                          {"cka", moved->cka},
                          {"weight_change", moved->weight_change}});
        } else if (const auto& texts = found.group) {
            entry.update({{"change", texts->change},
                          {"pooling", found.view.panel.pooling},
                          {"words", texts->words},
                          {"size", texts->rows.size()},
                          {"example", texts->example_row},
                          {"rows", texts->rows}});
        } else if (!found.recommendation) {
            entry["about"] = found.about;
        }
        if (!found.fault.empty()) {
            entry["fault"] = found.fault;
        }
        entry["runs"] = found.view.runs;
        list.push_back(std::move(entry));
    }
    return list.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

} // namespace eigenscope::results
