// Opens every page, and writes a report, for every kind of workspace.

#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/results/findings/finding.hpp"
#include "tests/widgets/window_fixture.hpp"

#include <QtWidgets>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class WorkspaceKinds : public Window {
protected:
    void run_study(const StudyParts& parts, int status = 0) const {
        const Output run = output_of(EIGENSCOPE_PROGRAM,
                                     {"run", bench.write("study.toml", parts.text()), "--workspace", workspace_path()});
        ASSERT_EQ(run.status, status) << run.error;
    }

    /// Replaces each label in both files with `label_of` the row's number.
    void relabel(const std::function<std::string(std::size_t)>& label_of) const {
        for (const char* name : {"train.tsv", "eval.tsv"}) {
            std::string text;
            for (std::size_t row = 0; const std::string& line : split(trimmed(read_file(bench / name)), '\n')) {
                text += (row++ == 0 ? line : split(line, '\t')[0] + '\t' + label_of(row)) + '\n';
            }
            bench.write(name, text);
        }
    }

    static Matrix normal_rows(std::size_t columns, std::uint64_t seed) {
        Matrix matrix(30, columns);
        std::ranges::generate(matrix.values, [random = Random(seed)]() mutable { return random.normal(); });
        return matrix;
    }

    /// Records a run of two steps through `eigenscope record`.
    void record(const std::string& method, int seed, bool scored, bool finished) const {
        std::string stream;
        const auto add_matrix = [&](const std::string& keys, const Matrix& matrix) {
            stream += fmt::format("{{{}, \"rows\": 30, \"columns\": {}}}\n", keys, matrix.columns);
            stream.append(reinterpret_cast<const char*>(matrix.values.data()), matrix.values.size() * sizeof(float));
        };
        const auto add_snapshot = [&](const std::string& type, int step) {
            for (const char* pooling : {"cls", "mean"}) {
                add_matrix(fmt::format(R"("type": "vectors", "layer": 0, "pooling": "{}")", pooling),
                           normal_rows(8, step * seed));
            }
            if (scored) {
                add_matrix(R"("type": "logits")", normal_rows(2, seed));
            }
            stream += fmt::format(R"({{"type": "{}", "step": {}}})", type, step) + '\n';
        };
        for (int row = 0; row < 60; ++row) {
            stream += fmt::format(R"({{"type": "row", "split": "{}", "text": "row {}", "label": "{}"}})",
                                  row < 30 ? "train" : "eval", row, scored ? std::string(1, "ab"[row % 2]) : "") +
                      '\n';
        }
        stream += fmt::format(R"({{"type": "start", "method": "{}", "model": "own", "seed": {}, "total_steps": 2, )"
                              R"("layers": 0, "width": 8, "labels": [{}]}})",
                              method, seed, scored ? R"("a", "b")" : "") +
                  '\n';
        add_snapshot("snapshot", 0);
        stream += R"({"type": "step", "step": 1, "loss": 0.5})"
                  "\n";
        if (finished) {
            add_snapshot("finish", 2);
        }
        const Output done = output_of("/bin/sh", {"-c", R"("$0" record "$1" < "$2")", EIGENSCOPE_PROGRAM,
                                                  workspace_path(), bench.write("messages", stream)});
        ASSERT_EQ(done.status, 0) << done.error;
    }

    std::filesystem::path embeddings(const std::string& name, std::uint64_t seed) const {
        store::write_embedding_set(bench / name, {.cls = normal_rows(24, seed), .label = std::vector(30, -1)});
        return bench / name;
    }

    /// Opens each page of the open workspace, and returns its report's index.html.
    std::string visit_pages_and_report() {
        const auto& tabs = at<QTabBar>("pages");
        std::vector<std::string> failures;
        QObject listener;
        QObject::connect(&state(), &widgets::ViewState::failed, &listener,
                         [&](const QString& error) { failures.push_back(error.toStdString()); });
        for (int tab = 0; tab < tabs.count(); ++tab) {
            SCOPED_TRACE(tabs.tabText(tab).toStdString());
            show_page(tabs.tabText(tab));
            // Background work that ends may start more work.
            for (int round = 0; round < 3; ++round) {
                QThreadPool::globalInstance()->waitForDone();
                QCoreApplication::processEvents();
            }
            // A page shows an error from its background work in place of its content.
            EXPECT_THAT(shown_text(),
                        testing::Not(testing::ContainsRegex(
                            "unknown [a-z]+ '|::|cannot (read|open)|has no (run|split|study)|[ (]-?nan")));
        }
        EXPECT_THAT(failures, testing::IsEmpty());
        for (const store::StudyRecord& study : state().contents().studies) {
            const results::Source source = results::open_source(state().workspace(), study.name);
            EXPECT_NO_THROW(results::findings_of(source, results::Differences::all, {})) << study.name;
        }
        const Output report =
            output_of(EIGENSCOPE_PROGRAM, {"report", state().workspace().path(), "--out", bench / "report"});
        EXPECT_EQ(report.status, 0) << report.error;
        const std::string page = read_file(bench / "report/index.html");
        EXPECT_THAT(page, testing::Not(testing::ContainsRegex("[ >(]-?nan[ <%)]")));
        return page;
    }

    std::string visit_workspace() {
        window->open_workspace(workspace_path());
        return visit_pages_and_report();
    }

private:
    std::string shown_text() const {
        QString text;
        for (QWidget* widget : window->findChildren<QWidget*>()) {
            if (const auto* label = qobject_cast<QLabel*>(widget); label != nullptr && label->isVisible()) {
                text += label->text() + '\n';
            } else if (const auto* page = qobject_cast<QTextBrowser*>(widget); page != nullptr && page->isVisible()) {
                text += page->toPlainText() + '\n';
            } else if (const auto* chart = qobject_cast<widgets::PanelView*>(widget);
                       chart != nullptr && chart->isVisible()) {
                text += widgets::qt(chart->panel()->message) + '\n';
            }
        }
        return text.toStdString();
    }
};

constexpr const char* two_methods = "[[method]]\nname = 'std'\n[[method]]\nname = 'repina-i'";

TEST_F(WorkspaceKinds, ClassesWithEarlyStoppingAndAChallengeSet) {
    run_study({.top = "seeds = [1, 2]",
               .task = "holdout_size = 32\n[task.splits.again]\npath = 'eval.tsv'",
               .training = "epochs = 6\nlearning_rate = 3e-3\npatience = 1",
               .methods = two_methods});
    EXPECT_THAT(visit_workspace(), HasSubstr("scored on 32 held-out rows every 8 updates"));
}

TEST_F(WorkspaceKinds, ARegression) {
    relabel([](std::size_t row) { return fmt::format("{}.{}", row % 2, row % 7); });
    run_study({.top = "seeds = [1, 2]", .task = "kind = 'regression'\nmetric = 'mse'", .methods = two_methods});
    EXPECT_THAT(visit_workspace(), HasSubstr("MSE on 40 evaluation rows"));
}

TEST_F(WorkspaceKinds, SetsOfLabelsWithoutStoredVectors) {
    relabel([](std::size_t row) { return row % 2 == 0 ? "a|b" : row % 3 == 0 ? "b|c" : "c"; });
    run_study({.top = "seeds = [1, 2]",
               .task = "kind = 'multi-label'",
               .methods = std::string(two_methods) + "\n[storage]\nvectors = false"});
    EXPECT_THAT(visit_workspace(), HasSubstr("vectors were not kept"));
}

TEST_F(WorkspaceKinds, ACheckpointThatIsNotTrained) {
    run_study({.training = "epochs = 0"});
    EXPECT_THAT(visit_workspace(), HasSubstr("evaluated without training"));
}

TEST_F(WorkspaceKinds, AnImportBesideRunsInNoStudy) {
    run_study({});
    run_study({.training = "epochs = 1",
               .methods = "[[method]]\nname = 'std'\n[[import]]\npath = 'trainer'\nmethod = 'theirs'\nseed = 1"});
    EXPECT_THAT(visit_workspace(), HasSubstr("theirs (imported) was trained elsewhere"));
}

TEST_F(WorkspaceKinds, OnlyARunThatEndedInAnError) {
    run_study({.training = "learning_rate = 1e30"}, 1);
    EXPECT_THAT(visit_workspace(), HasSubstr("ended in an error"));
}

TEST_F(WorkspaceKinds, RecordedRuns) {
    for (const int seed : {1, 2}) {
        record("std", seed, true, true);
        record("mine", seed, true, true);
    }
    record("mine", 1, true, false);
    EXPECT_THAT(visit_workspace(), HasSubstr("were trained by a separate script"));
}

TEST_F(WorkspaceKinds, RecordedRunsWithoutScores) {
    record("mine", 1, false, true);
    record("other", 1, false, true);
    EXPECT_THAT(visit_workspace(), testing::Not(HasSubstr("accuracy")));
}

TEST_F(WorkspaceKinds, OnlyAnInterruptedRecording) {
    record("mine", 1, true, false);
    EXPECT_THAT(visit_workspace(), HasSubstr("1 of 1 run has not finished"));
}

TEST_F(WorkspaceKinds, OneFileOfEmbeddings) {
    window->open_files({embeddings("own.h5", 1)});
    EXPECT_THAT(visit_pages_and_report(), HasSubstr("We measured the embeddings own, on 30 rows"));
}

TEST_F(WorkspaceKinds, SeveralFilesOfEmbeddingsWithLabels) {
    std::string table = "text\tlabel\n";
    for (int row = 0; row < 30; ++row) {
        table += fmt::format("this is the sentence number {}\t{}\n", row, "abc"[row % 3]);
    }
    window->open_files({embeddings("before.h5", 1), embeddings("after.h5", 2), bench.write("own.tsv", table)});
    EXPECT_THAT(visit_pages_and_report(), testing::Not(HasSubstr("accuracy")));
    const double rankme = analysis::rankme(analysis::spectrum(normal_rows(24, 2)).gram);
    EXPECT_THAT(read_file(bench / "report/comparison.md"),
                testing::ContainsRegex(fmt::format("after .* {:.1f} ", rankme)));
}

} // namespace
} // namespace eigenscope::test
