#pragma once

// The rules, and what they share.

#include "core/results/findings/finding.hpp"
#include "core/results/tables/run_table.hpp"

namespace eigenscope::results {

/// One method's finished runs on one model and set of rows.
struct Subject {
    const RunTable& table;
    std::size_t condition;
    std::string series;

    RunList runs() const { return table.runs(condition, series); }
    Cell cell(const Statistic& statistic) const { return table.cell(condition, series, statistic); }
    /// "rte, 250 rows".
    std::string condition_words() const;
    /// "REPINA-I on rte, 250 rows".
    std::string words() const { return series + " on " + condition_words(); }
    /// "2 of 3 runs", "every run", "its one run".
    std::string so_many(std::size_t count) const;
    /// With its study, task and method, leading to that page with these runs chosen.
    Finding finding(Finding::Rank rank, std::string text, std::string page) const;
    Finding warning(Finding::Rank rank, std::string about, std::string text, std::string page) const;
};

void add_differences(const RunTable& table, std::size_t condition, Differences wanted, const Progress& progress,
                     std::vector<Finding>& findings);

std::optional<Finding> collapse_of(const Subject& subject, const Progress& progress);

/// One for each further split on which the method does clearly worse than on the evaluation rows.
std::vector<Finding> challenge_faults(const Subject& subject);

void add_run_warnings(const Subject& subject, std::vector<Finding>& findings);
void add_origin_warnings(const Subject& subject, std::vector<Finding>& findings);
void add_data_warnings(const RunTable& table, std::size_t condition, std::vector<Finding>& findings);
/// Runs that ended in an error, have not finished, or are damaged.
void add_study_warnings(const RunTable& table, std::vector<Finding>& findings);

} // namespace eigenscope::results
