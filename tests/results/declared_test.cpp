// The lists of tables and projections, and what drawing does when it lacks vectors.

#include "core/results/figures/draw.hpp"
#include "core/results/tables/table_group.hpp"
#include "tests/results/result_tables.hpp"

namespace eigenscope::results {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Declared : public ResultTables {
protected:
    Source written() const {
        workspace.write_study(study);
        return open_source(workspace, study.name);
    }
};

TEST_F(Declared, NoTwoTablesOrFiguresShareAName) {
    std::set<std::string> tables;
    std::set<std::string> figures;
    for (const TableGroup& group : table_groups()) {
        for (const TableMaker& maker : group.tables) {
            EXPECT_TRUE(tables.insert(maker.name).second) << maker.name;
        }
        for (const FigureMaker& maker : group.figures) {
            EXPECT_TRUE(figures.insert(maker.name).second) << maker.name;
        }
    }
}

TEST_F(Declared, OneResultByNameIsTheOneAmongAll) {
    for (const std::string task : {"a", "b", "c", "d", "e"}) {
        for (const int seed : {1, 2}) {
            add_run(task, "A", seed, 70 + seed);
            add_run(task, "B", seed, 80 + 2 * seed);
        }
    }
    const Source source = written();
    const Results all = results_of(source);
    EXPECT_EQ(all.tables.at(0).name, "comparison");
    for (const Table& own : all.tables) {
        EXPECT_EQ(to_markdown(table_named(source, own.name).value()), to_markdown(own));
    }
    std::vector<std::string> names;
    for (const SummaryFigure& figure : all.figures) {
        EXPECT_EQ(summary_named(source, names.emplace_back(figure.name)).value().caption, figure.caption);
    }
    EXPECT_THAT(names, ElementsAre("successful-runs", "scores-by-task", "scores-by-task-2"));
    const Panel last = summary_named(source, "scores-by-task-2").value().panel;
    EXPECT_EQ(last.kind, PanelKind::bars);
    EXPECT_THAT(last.x.categories, ElementsAre("e (accuracy)"));
    EXPECT_THAT(last.series.at(1).y, ElementsAre(testing::DoubleNear(83, 1e-9)));
    EXPECT_FALSE(summary_named(source, "scores-by-task-3"));
    EXPECT_FALSE(table_named(source, "label-noise"));
}

TEST_F(Declared, OneTableReadsOnlyTheFilesThatItNeeds) {
    add_run("t", "A", 1, 70);
    store_snapshot({.cls = Matrix(4, 2)});
    const Source source = written();
    std::filesystem::resize_file(workspace.run("0").snapshot_path(0), 10);
    ASSERT_THAT(results_of(source).problems, Not(IsEmpty()));
    std::vector<std::string> notes;
    EXPECT_TRUE(table_named(source, "scores", {.on_note = [&](std::string_view note) { notes.emplace_back(note); }}));
    EXPECT_THAT(notes, IsEmpty());
}

TEST_F(Declared, NoCaptionSaysPerCentOfAScoreThatIsNot) {
    add_run("t", "A", 1, 70);
    auto& choice = study.choices["t"];
    choice.series = "A";
    choice.setting = "lambda = 1";
    choice.holdout_scores = {{"lambda = 1", 0.25}};
    EXPECT_THAT(table("choices").caption, HasSubstr("each setting, in per cent, with"));
    EXPECT_THAT(table("scores").caption, HasSubstr("Evaluation score in per cent:"));

    study.conditions[0].metric = "mse";
    amend([](store::RunRecord& run) { run.scores["eval"] = {{"mse", 0.5}}; });
    EXPECT_EQ(row("choices", 0).back(), "0.250");
    for (const char* name : {"choices", "scores-all-runs", "comparison"}) {
        const std::string caption = table(name).caption;
        EXPECT_THAT(caption, HasSubstr("MSE is not in per cent"));
        EXPECT_EQ(caption.find("in per cent"), caption.rfind("in per cent")) << caption;
    }
}

TEST_F(Declared, AMapNamesTheVectorsThatItLacksAndStartsNothing) {
    add_run("t", "A", 1, 70);
    store_snapshot({.cls = Matrix(4, 2)});
    const Source source = written();
    const PanelSpec spec{.kind = "map", .quantity = "pca", .run = "0", .split = "train"};
    const Panel panel = draw_panel(source, spec, {});
    EXPECT_THAT(panel.missing, ElementsAre(store::ComputedLayers{"0", 0, "train"}));
    EXPECT_THAT(panel.message, HasSubstr("from the weights"));
    EXPECT_FALSE(std::filesystem::exists(workspace.cache_folder() / "layers"));

    std::vector<store::ComputedLayers> asked;
    draw_provided_panel(source, spec, [&](const auto& layers, const Progress&) { asked.push_back(layers); }, {});
    EXPECT_EQ(asked, panel.missing);
}

TEST(SavedMaps, KeepTheSettingsThatProjectionsDeclare) {
    const auto parsed = [](const std::string& keys) {
        return parse_figure(R"({"scope": {}, "panels": [{"kind": "map", "quantity": "tsne")" + keys + "}]}",
                            "map.json");
    };
    EXPECT_EQ(parsed("").panels[0].projection_key(), "tsne/30/0/cosine");
    const FigureSpec spec = parsed(R"(, "perplexity": 12, "seed": 3)");
    EXPECT_EQ(spec.panels[0].projection_key(), "tsne/12/3/cosine");
    EXPECT_EQ(parse_figure(figure_text(spec), {}), spec);
    EXPECT_THAT([&] { parsed(R"(, "perplexty": 12)"); }, testing::ThrowsMessage<InputError>(HasSubstr("'perplexity'")));
    EXPECT_THROW(parsed(R"(, "seed": "three")"), InputError);
}

} // namespace
} // namespace eigenscope::results
