#include "core/base/strings.hpp"
#include "core/data/reader.hpp"
#include "core/study/templates/demo.hpp"
#include "tests/app/command_line.hpp"

#include <csignal>
#include <set>

namespace eigenscope::test {
namespace {

class Demo : public CommandLine {
protected:
    /// The accuracy of answering entailment whenever the premise has every word of the hypothesis.
    double shortcut_accuracy(const std::string& file) const {
        const auto words_of = [](const std::string& sentence) {
            const auto words = split(ascii_lower(sentence.substr(0, sentence.size() - 1)), ' ');
            return std::set(words.begin(), words.end());
        };
        const auto examples = data::read_dataset(bench / "demo" / file).examples;
        const auto right = std::ranges::count_if(examples, [&](const data::Example& example) {
            return std::ranges::includes(words_of(example.text), words_of(*example.text_pair)) ==
                   (example.label == "entailment");
        });
        return static_cast<double>(right) / static_cast<double>(examples.size());
    }
};

TEST_F(Demo, PlantsAShortcutThatItsChallengeSplitDefeats) {
    study::write_demo(bench / "demo");
    EXPECT_NEAR(shortcut_accuracy("synthetic-train.tsv"), 0.9, 0.05);
    EXPECT_EQ(shortcut_accuracy("synthetic-challenge.tsv"), 0);
}

TEST_F(Demo, TheProgramsOwnWindowStartsIt) {
    // The program runs offline with an empty cache, so that the study ends as soon as it has written its files.
    const Process window({.program = EIGENSCOPE_PROGRAM,
                          .arguments = {"demo", "--workspace", bench / "ws"},
                          .log = bench / "window.log",
                          .environment = {{"DISPLAY", "unused"},
                                          {"QT_QPA_PLATFORM", "offscreen"},
                                          {"XDG_CONFIG_HOME", bench / "settings"},
                                          {"HF_HUB_CACHE", bench / "no models"},
                                          {"HF_HUB_OFFLINE", "1"}}});
    EXPECT_NO_THROW(await([&] { return std::filesystem::exists(bench / "ws/demo/demo.toml"); }));
    window.send(SIGKILL);
    window.wait();
}

} // namespace
} // namespace eigenscope::test
