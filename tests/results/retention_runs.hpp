#pragma once

#include "core/base/strings.hpp"
#include "core/results/findings/summary.hpp"
#include "core/store/evaluated_rows.hpp"
#include "tests/results/result_tables.hpp"

#include <nlohmann/json.hpp>

namespace eigenscope::results {

/// Runs whose every row is given. A model that scores n per cent gets the first n per cent of the rows right.
class RetentionRuns : public ResultTables {
protected:
    static constexpr int queries = 100;

    /// Adds a run that is scored on 200 rows. If it has a `search`, that is its score on the general set, which was 90.
    void add_tuned(const std::string& series, int seed, int score, std::optional<int> search,
                   const std::string& task = "t") {
        add_run(task, series, seed, score);
        store::EmbeddingSet set{
            .cls = Matrix(200, 2), .label_names = {"a", "b"}, .logits = Matrix(200, 2), .logit_names = {"a", "b"}};
        for (int row = 0; row < 200; ++row) {
            set.cls.row(row)[set.label.emplace_back(row % 2)] = 1;
            set.logits.row(row)[set.prediction.emplace_back(row < 2 * score ? row % 2 : 1 - row % 2)] = 1;
        }
        store_snapshot(set);
        amend([&](store::RunRecord& run) { run.method = ascii_lower(series); });
        searches_.clear();
        if (search) {
            add_search("general", 90, *search);
        }
    }

    void add_seeds(const std::string& series, int score, std::optional<int> search, const std::string& task = "t") {
        for (const int seed : {1, 2, 3}) {
            add_tuned(series, seed, score, search, task);
        }
    }

    /// Gives the last run a search among 1,000 documents. Each query finds its document first, or not at all.
    void add_search(const std::string& name, int before, int after) {
        amend([&](store::RunRecord& run) {
            run.configuration.task.retention[name] = {
                .kind = "retrieval",
                .metric = "ndcg_10",
                .eval = {.rows = stored_rows("queries", {"0:1"}), .documents = {.count = 1000}}};
            for (const auto& [step, score] : {std::pair(0, before), {last_step, after}}) {
                run.evaluated[{"retention", "", name, step, "ndcg_10"}] = score / 100.0;
                store::Predictions rows{.target = Matrix(queries, 1), .estimate = Matrix(queries, 3)};
                std::fill_n(rows.estimate.values.begin(), 3 * score, 1);
                searches_[step][{"retention", "", name, step}] = rows;
                store::write_evaluated_rows(workspace.run(run.id), searches_[step]);
            }
        });
    }

    /// Gives the last run a probe on two equal classes.
    void add_probe(int before, int after) {
        study.probe_metrics["u"] = "accuracy";
        amend([&](store::RunRecord& run) {
            const store::RowsRef rows = stored_rows("probed", {"a", "b"});
            run.configuration.task.probes["u"] = {rows, {rows, {"a", "b"}, {0, 1}}};
            for (const auto& [step, score] : {std::pair(0, before), {last_step, after}}) {
                run.evaluated[{"transfer", "", "u", step, "accuracy"}] = score / 100.0;
                run.evaluated[{"transfer", "", "u", step, "mcc"}] = score / 50.0 - 1;
                store::Predictions probed;
                for (int row = 0; row < queries; ++row) {
                    probed.label.push_back(row % 2);
                    probed.prediction.push_back(row < score ? row % 2 : 1 - row % 2);
                }
                store::write_evaluated_rows(workspace.run(run.id), {{{"transfer", "", "u", step}, probed}});
            }
        });
    }

    Source source() const {
        workspace.write_study(study);
        return open_source(workspace, study.name);
    }

    std::vector<nlohmann::json> found(const std::string& kind) const {
        std::vector<nlohmann::json> kept;
        for (const auto& entry : nlohmann::json::parse(findings_json(findings_of(source(), Differences::main, {})))) {
            if (entry["kind"] == kind) {
                kept.push_back(entry);
            }
        }
        return kept;
    }

    Summary summary() const { return summaries_of(source(), {}).at(0); }

private:
    store::RowsRef stored_rows(const std::string& name, const std::vector<std::string>& labels) const {
        std::vector<store::Row> rows;
        rows.reserve(queries);
        for (int row = 0; row < queries; ++row) {
            rows.push_back({.row = row, .text = "text", .label = labels[row % labels.size()]});
        }
        const store::RowsRef reference{.file = name + ".jsonl", .count = queries};
        std::filesystem::create_directories(workspace.rows_path(reference).parent_path());
        store::write_rows_file(workspace.rows_path(reference), rows);
        return reference;
    }

    /// The last run's rows, by step.
    std::map<int, store::EvaluatedRows> searches_;
};

} // namespace eigenscope::results
