#include "core/base/files.hpp"
#include "tests/widgets/window_fixture.hpp"

#include <QtWidgets>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

/// The tiny model knows none of the general set's words, so the study has a search that it can do.
class FirstPage : public Window {
protected:
    void SetUp() override {
        std::string pairs = "query\tdocument\n";
        for (const char* first : {"cat", "dog", "horse", "bird", "fish"}) {
            for (const char* second : {"town", "park", "river", "hill", "road"}) {
                pairs += fmt::format("{0} {1} {0} {1} sad\t{0} {1} {0} {1} fine\n", first, second);
            }
        }
        bench.write("faq.tsv", pairs);
        const StudyParts study{.task = "[[task]]\nname = 'faq'\neval = 'faq.tsv'\nfine_tune = false",
                               .methods = "[[method]]\nname = 'std'\n[[method]]\nname = 'repina-i'"};
        ASSERT_EQ(command({"run", bench.write("study.toml", study.text()), "--workspace", workspace_path()}).status, 0);
        window->open_workspace(workspace_path());
    }

    static Output command(const std::vector<std::string>& arguments) {
        return output_of(EIGENSCOPE_PROGRAM, arguments);
    }
};

TEST_F(FirstPage, GivesTheCommandsAdviceAndAddsTheSeedsThatItLacks) {
    wait_until([&] { return at<QLabel>("advice").text().startsWith("Use "); });
    EXPECT_THAT(command({"findings", workspace_path(), "--json"}).out,
                HasSubstr(at<QLabel>("advice").text().toStdString()));
    EXPECT_EQ(at("standings").findChild<QTableWidget*>()->rowCount(), 3);
    click("advice_seeds");
    wait_until([&] { return run_of("repina-i", 3).status == store::Status::finished; });
}

TEST_F(FirstPage, TracesARunAndExportsTheMixThatIsClicked) {
    auto& plot = at<widgets::PanelView>("trade_off");
    QWidget& trace = at("trace_run");
    QTimer::singleShot(0, [] { pick_from_menu("STD++"); });
    click(trace);
    const auto is_path = [](const results::Series& series) { return !series.trade_off.run.empty(); };
    wait_until([&] { return std::ranges::any_of(plot.panel()->series, is_path); });
    const results::Series path = *std::ranges::find_if(plot.panel()->series, is_path);
    ASSERT_EQ(path.x.size(), 6U);
    EXPECT_NEAR(path.x.front(), 100, 1e-9);

    click(plot, plot.frame().to_canvas(path.x[3], path.y[3]));
    type(at("mix_folder"), bench / "clicked");
    click("export_mix");
    wait_until([&] { return at<QLabel>("mix_status").text().startsWith("Wrote"); });
    const auto folder = workspace_path() / "runs" / run_of("std", 1).id;
    ASSERT_EQ(command({"export-model", folder, "--mix", "0.6", "--out", bench / "typed"}).status, 0);
    EXPECT_TRUE(read_file(bench / "clicked/model.safetensors") == read_file(bench / "typed/model.safetensors"));
}

} // namespace
} // namespace eigenscope::test
