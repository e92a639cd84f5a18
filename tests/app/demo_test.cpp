#include "core/data/reader.hpp"
#include "core/data/retrieval/retrieval_set.hpp"
#include "core/study/templates/demo.hpp"
#include "tests/app/command_line.hpp"

#include <csignal>
#include <set>

namespace eigenscope::test {
namespace {

using Demo = CommandLine;

TEST_F(Demo, ScoresNoTextThatItTrainsOn) {
    study::write_demo(bench / "demo");
    std::multiset<std::string> texts;
    for (const char* file : {"messages-train.tsv", "messages-eval.tsv", "messages-sarcasm.tsv"}) {
        for (const auto& example : data::read_dataset(bench / "demo" / file).examples) {
            texts.insert(example.text);
        }
    }
    for (const auto& query : data::read_retrieval_set(bench / "demo/help-search.tsv").queries) {
        texts.insert(query.text);
    }
    EXPECT_EQ(std::set(texts.begin(), texts.end()).size(), texts.size());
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
    EXPECT_NO_THROW(await([&] { return std::filesystem::exists(bench / "ws/demo/messages.toml"); }));
    window.send(SIGKILL);
    window.wait();
}

} // namespace
} // namespace eigenscope::test
