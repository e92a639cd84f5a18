#pragma once

// The rules that produce findings, and the helpers that they share.

#include "core/results/findings/finding.hpp"
#include "core/results/statistics/trade_off.hpp"

namespace eigenscope::results {

/// One method's finished runs on one model and set of rows.
struct Subject {
    const RunTable& table;
    std::size_t condition;
    std::string series;

    RunList runs() const { return table.runs(condition, series); }
    Cell cell(const Statistic& statistic) const { return table.cell(condition, series, statistic); }
    /// The condition's name, such as "rte, 250 rows".
    std::string condition_words() const;
    /// The method and the condition, such as "REPINA-I on rte, 250 rows".
    std::string words() const { return table.is_comparison() ? series : series + " on " + condition_words(); }
    /// A count of these runs in words: "2 of 3 runs", "every run" or "its one run".
    std::string count_words(std::size_t count) const;
    /// Makes a finding about this method, which links to `page` with these runs selected.
    Finding finding(Finding::Rank rank, std::string text, std::string page) const;
    Finding warning(Finding::Rank rank, std::string about, std::string text, std::string page) const;
};

void add_differences(const RunTable& table, std::size_t condition, Differences wanted, const Progress& progress,
                     std::vector<Finding>& findings);

/// The recommendation for a condition. There is none until some method has a score, unless models are only compared.
std::optional<Finding> advice_on(const RunTable& table, std::size_t condition, const TradeOff& trade);

/// Whether the condition's models are only compared with their base, and cannot be chosen among by a score.
bool gets_overview(const RunTable& table, std::size_t condition, const TradeOff& trade);
/// What takes the place of the advice there, and of the table of the methods' standings.
Finding overview_of(const RunTable& table, std::size_t condition, const TradeOff& trade);
Table compared_models(const RunTable& table, std::size_t condition, const TradeOff& trade);
/// Says where a compared model differs most from its base.
void add_change(const Subject& subject, std::vector<Finding>& findings);
/// Names the largest groups of texts that the method's first run merged, split or tore from their neighbours.
void add_groups(const Subject& subject, const Progress& progress, std::vector<Finding>& findings);

void add_retention(const Subject& subject, const std::vector<RetentionChange>& changes, std::vector<Finding>& findings);

/// What retention says of a collapse.
struct Harm {
    enum class Verdict { shown, ruled_out, unknown };

    Verdict verdict;
    std::string sentence;
};

Harm harm_in(const std::vector<RetentionChange>& changes);

std::optional<Finding> collapse_of(const Subject& subject, const std::vector<RetentionChange>& changes,
                                   const Progress& progress);

/// Returns a finding for each further split on which the method does clearly worse than on the evaluation rows.
std::vector<Finding> challenge_faults(const Subject& subject);

void add_run_warnings(const Subject& subject, std::vector<Finding>& findings);
/// The part of those for an embedding model: a score below the pre-trained one, and what became of the cosines.
void add_pair_warnings(const Subject& subject, std::vector<Finding>& findings);
void add_origin_warnings(const Subject& subject, std::vector<Finding>& findings);
void add_data_warnings(const RunTable& table, std::size_t condition, std::vector<Finding>& findings);
/// Warns of runs that ended in an error, have not finished, or are damaged.
void add_study_warnings(const RunTable& table, std::vector<Finding>& findings);

} // namespace eigenscope::results
