#include "core/results/query/tidy_values.hpp"

#include "core/base/csv.hpp"
#include "core/base/files.hpp"
#include "core/evaluation/evaluation.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace eigenscope::results {
namespace {

/// This is the number of eigenvalues that run.json keeps.
constexpr int listed_eigenvalues = 20;

/// The columns of a row that follow the run's columns. Those that do not apply are empty.
struct ValueColumns {
    std::string name;
    spec::SplitName split;
    std::string layer;
    std::string pooling;
};

class ValueWriter {
public:
    ValueWriter(const Source& source, ValueFilter filter, const Progress& progress)
        : source_(source), filter_(std::move(filter)), progress_(progress) {
        std::erase_if(filter_.kept, [](const auto& column) { return column.second.empty(); });
    }

    std::string rows_of(const store::StudyRecord& study, const store::StudyRun& entry) {
        const Member member = member_of(*source_.contents, study, entry);
        const store::RunRecord& run = member.run();
        const std::vector<std::string> cells{study.name == no_study ? "" : study.name,
                                             run.id,
                                             member.condition.model,
                                             member.condition.task,
                                             run.methods_text(),
                                             std::to_string(run.seed)};
        bool wanted = entry.reported || !filter_.reported;
        lead_.clear();
        for (std::size_t column = 0; column < cells.size(); ++column) {
            wanted = keeps(value_keys[column], cells[column]) && wanted;
            lead_ += (column + 1 < cells.size() ? csv_field(cells[column]) : cells[column]) + ',';
        }
        if (wanted) {
            last_step_ = run.total_steps;
            try {
                add_outcome(member);
                add_quantities(member);
            } catch (const InputError& error) {
                problems_.insert(error.what());
            }
            std::ranges::copy(source_.contents->damage_in({.runs = {entry}}),
                              std::inserter(problems_, problems_.end()));
        }
        return std::exchange(text_, {});
    }

    void finish() {
        for (const auto& [column, values] : filter_.kept) {
            for (const std::string& value : values) {
                if (const auto& seen = seen_[column]; !matched_.contains({column, value})) {
                    throw InputError("{}", unknown_name_message(column, value, {seen.begin(), seen.end()}));
                }
            }
        }
        if (!problems_.empty()) {
            throw InputError("{}", fmt::join(problems_, "\n"));
        }
    }

private:
    /// `alias` is another word for the value.
    bool keeps(const std::string& column, const std::string& value, std::string_view alias = {}) {
        const auto kept = filter_.kept.find(column);
        if (kept == filter_.kept.end()) {
            return true;
        }
        if (!value.empty()) {
            seen_[column].insert(value);
        }
        return std::ranges::count_if(kept->second, [&](const std::string& wanted) {
                   const bool matches = (column == "run" ? value.starts_with(wanted) : value == wanted) ||
                                        (wanted == alias && !alias.empty());
                   if (matches) {
                       matched_.emplace(column, wanted);
                   }
                   return matches;
               }) > 0;
    }

    bool keeps(const ValueColumns& where, bool is_top = false) {
        const std::array kept{keeps("name", where.name), keeps("split", where.split),
                              keeps("layer", where.layer, is_top ? "top" : ""), keeps("pooling", where.pooling)};
        return std::ranges::count(kept, false) == 0;
    }

    void print(const ValueColumns& where, const Value& value) {
        const std::string step = std::to_string(value.x);
        if (keeps("step", step, value.x == last_step_ ? "last" : "") && !std::isnan(value.number)) {
            text_ += fmt::format("{}{},{},{},{},{},{},{}\n", lead_, step, csv_field(where.split), where.layer,
                                 where.pooling, where.name, value.number, value.n > 0 ? std::to_string(value.n) : "");
        }
    }

    void add(const ValueColumns& where, double number, std::size_t rows = 0) {
        if (keeps(where)) {
            print(where, {last_step_, number, rows});
        }
    }

    /// Adds the values that a run computes once, before or after training.
    void add_outcome(const Member& member) {
        const store::RunRecord& run = member.run();
        for (const auto& [split, scores] : run.majority_scores) {
            for (const auto& [metric, score] : member.has_split(split) ? scores : store::Scores()) {
                add({"majority_" + metric, split}, score, run.configuration.task.splits.at(split).rows.count);
            }
        }
        std::set<store::ValueKey> curves;
        for (store::ValueKey key : std::views::keys(run.evaluated)) {
            key.step = last_step;
            curves.insert(key);
        }
        // A run that is still training may have its retention only in its events.
        const auto history = source_.cache->history(run.id);
        for (const store::RetentionEvent& event : history->retention) {
            for (const std::string& quantity : std::views::keys(event.scores)) {
                curves.insert({std::string(retention_score), "", event.set, last_step, quantity});
            }
        }
        std::erase_if(curves, [](const store::ValueKey& key) { return key.set == store::general_holdout_set; });
        for (const store::ValueKey& key : curves) {
            Query every_step = query_for(key);
            every_step.step.reset();
            add_curve(member, {evaluation::find_evaluation(key.evaluation).name_of(key), key.set}, every_step);
        }
        if (run.training_tokens > 0) {
            add({"training_seconds"}, run.training_seconds);
            add({"training_tokens"}, static_cast<double>(run.training_tokens));
        }
        if (run.trainable_parameters > 0) {
            add({"trainable_parameters"}, static_cast<double>(run.trainable_parameters));
        }
    }

    void add_curve(const Member& member, const ValueColumns& where, const Query& query, bool is_top = false) {
        for (const Value& value :
             keeps(where, is_top) ? values_of(*source_.cache, member, query, progress_) : Values()) {
            print(where, value);
        }
    }

    void add_quantities(const Member& member) {
        for (const Quantity& quantity : quantities()) {
            if (quantity.read) {
                add_curve(member, {quantity.name}, {quantity.name});
            }
        }
        for (const auto& [split, rows] : member.run().configuration.task.splits) {
            if (!member.has_split(split)) {
                continue;
            }
            for (const Quantity& quantity : quantities()) {
                if (quantity.is_score() && quantity.name != task_score) {
                    add_curve(member, {quantity.name, split}, {quantity.name, split});
                }
            }
            for (int layer = 0; layer <= member.run().configuration.model.layers; ++layer) {
                for (const spec::Pooling pooling : spec::poolings) {
                    add_measures(member, {{}, split, pooling, layer});
                }
            }
        }
    }

    void add_measures(const Member& member, Query query) {
        const bool is_top = query.layer == member.run().configuration.model.layers;
        ValueColumns where{{}, query.split, std::to_string(query.layer), spec::pooling_name(query.pooling)};
        // Steps are queried one by one, so that the first and the last use the study's rows even if the others cannot.
        for (const int step : member.stored.snapshots) {
            query.step = step;
            if (!keeps("step", std::to_string(step), step == last_step_ ? "last" : "")) {
                continue;
            }
            for (const analysis::Measure& measure : analysis::measures()) {
                query.quantity = where.name = measure.name;
                if (measure.basis == analysis::Basis::spectrum || measure.recorded || measure.name == "cka" ||
                    filter_.kept.contains("name")) {
                    add_curve(member, where, query, is_top);
                }
            }
            query.quantity = gram_spectrum;
            std::optional<Values> spectrum;
            for (int rank = 1; rank <= listed_eigenvalues; ++rank) {
                where.name = fmt::format("eigenvalue_{}", rank);
                if (!keeps(where, is_top)) {
                    continue;
                }
                if (!spectrum) {
                    spectrum = values_of(*source_.cache, member, query, progress_);
                }
                if (rank <= std::ssize(*spectrum)) {
                    print(where, {step, spectrum->at(rank - 1).number, spectrum->front().n});
                }
            }
        }
    }

    const Source& source_;
    ValueFilter filter_;
    const Progress& progress_;
    /// The present run's columns, its last step, and its rows so far.
    std::string lead_;
    int last_step_ = 0;
    std::string text_;
    /// For each filtered column, the values that occurred in rows, and the filter's values that matched a row.
    std::map<std::string, std::set<std::string>> seen_;
    std::set<std::pair<std::string, std::string>> matched_;
    std::set<std::string> problems_;
};

} // namespace

void write_values(const Source& source, const ValueFilter& filter, const std::function<void(std::string_view)>& write,
                  const Progress& progress) {
    ValueWriter writer(source, filter, progress);
    std::string header = fmt::format("{},value,n\n", fmt::join(value_keys, ","));
    for (const store::StudyRecord& study : source.contents->studies) {
        for (const store::StudyRun& entry : study.runs) {
            if (const std::string rows = writer.rows_of(study, entry); !rows.empty()) {
                write(std::exchange(header, {}) + rows);
            }
        }
    }
    writer.finish();
    write(header);
}

void export_values(const Source& source, const std::filesystem::path& file, const Progress& progress) {
    const ValueFilter filter{{{"study", {source.selection.study == no_study ? "" : source.selection.study}}}};
    std::exception_ptr damage;
    replace_file(file, [&](const std::filesystem::path& partial) {
        const FileHandle out(partial, O_WRONLY | O_CREAT | O_TRUNC);
        try {
            write_values(source, filter, [&](std::string_view part) { out.write(part); }, progress);
        } catch (const InputError&) {
            damage = std::current_exception();
        }
    });
    if (damage) {
        std::rethrow_exception(damage);
    }
}

} // namespace eigenscope::results
