#include "core/results/wording/vocabulary.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace eigenscope::results {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

/// The distinctive words of the first text, where each of the texts stands twenty times.
std::vector<std::string> words_of_first(const std::vector<std::string>& texts) {
    const auto rows = std::make_shared<std::vector<store::Row>>();
    for (const std::string& text : texts) {
        rows->insert(rows->end(), 20, {.text = text});
    }
    rows->front().text += " Jane.Doe secret";
    rows->at(1).text += " secret";
    std::vector<std::int64_t> first(20);
    std::iota(first.begin(), first.end(), 0);
    return Vocabulary(rows).distinctive(first, 10);
}

TEST(Vocabulary, LeavesOutCommonWordsNumbersPluralsAndWhatFewTextsHave) {
    EXPECT_THAT(words_of_first({"The 12 Goals of our team: a goal!", "team budget", "team weather"}),
                ElementsAre("goal"));
}

TEST(Vocabulary, BreaksAndLowersWordsInAnyLanguage) {
    EXPECT_THAT(words_of_first({"Der FUSSBALL ist schön", "Der Regen ist kalt", "Der Markt ist voll"}),
                UnorderedElementsAre("fussball", "schön"));
    EXPECT_THAT(words_of_first({"我们喜欢足球", "我们喜欢音乐", "我们喜欢电影"}), ElementsAre("足球"));
    EXPECT_THAT(words_of_first({"ฉันชอบฟุตบอล", "ฉันชอบดนตรี", "ฉันชอบอาหาร"}), ElementsAre("ฟุตบอล"));
}

} // namespace
} // namespace eigenscope::results
