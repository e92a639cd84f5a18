#include "core/base/strings.hpp"
#include "tests/app/command_line.hpp"

namespace eigenscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class TidyValues : public CommandLine {
protected:
    std::vector<std::vector<std::string>> rows(Arguments filters) const {
        filters.insert(filters.begin(), {"values", bench / "ws"});
        std::vector<std::vector<std::string>> cells;
        for (const auto& line : split(trimmed(succeed(filters)), '\n')) {
            cells.push_back(split(line, ','));
        }
        return cells;
    }
};

TEST_F(TidyValues, AreThoseOfTheJson) {
    run({.methods = "[[method]]\nname = 'std'\n[storage]\nprobe_rows = 24"});
    const auto record = run_of("std");
    const auto all = rows({"--study", "test"});
    EXPECT_EQ(join(all.at(0), ","), "study,run,model,task,method,seed,step,split,layer,pooling,name,value,n");
    std::map<std::string, std::pair<double, std::string>> by_key;
    for (const auto& row : std::span(all).subspan(1)) {
        ASSERT_EQ(row.size(), 13U);
        EXPECT_THAT(std::span(row).first(6),
                    ElementsAre("test", record.id, testing::EndsWith("model"), "mood", "std", "1"));
        const auto key = join({row.begin() + 6, row.begin() + 11}, ",");
        EXPECT_TRUE(by_key.try_emplace(key, parse_number(row[11]).value(), row[12]).second) << key << " is there twice";
    }
    using testing::Pair;
    EXPECT_THAT(by_key.at("20,eval,,,accuracy"), Pair(record.score("eval", "accuracy"), "40"));
    EXPECT_THAT(by_key.at("7,,,,loss"), Pair(history_of(record).steps.at(6).loss, ""));
    EXPECT_THAT(by_key.at("20,eval,2,cls,rankme"), Pair(record.diversity.at("eval").cls.rankme, "24"));
    EXPECT_THAT(by_key.at("0,eval,2,mean,eigenvalue_3"),
                Pair(record.pretrained_diversity.at("eval").mean.eigenvalues[2], "24"));
    EXPECT_EQ(by_key.at("10,eval,,,mcc").second, "40");
}

TEST_F(TidyValues, TakeFiltersAndKeepTextAsText) {
    auto text = StudyParts{.top = "seeds = [1, 2]"}.text();
    succeed(run_arguments(text.replace(text.find("mood"), 4, "=1+1")));
    const auto kept = rows(
        {"--seed", "2", "--step", "last", "--layer", "top", "--pooling", "cls", "--name", "rankme", "--name", "nc1"});
    ASSERT_EQ(kept.size(), 3U);
    EXPECT_EQ(kept[2][10], "nc1");
    EXPECT_THAT(kept[1][3], HasSubstr("'=1+1"));

    const auto typo = eigenscope({"values", bench / "ws", "--name", "rankm"});
    EXPECT_EQ(typo.status, 2);
    EXPECT_EQ(typo.output, "");
    EXPECT_THAT(typo.errors, HasSubstr("did you mean 'rankme'"));
    EXPECT_THAT(succeed({"quantities"}), HasSubstr("rankme (RankMe; higher is better)"));
}

} // namespace
} // namespace eigenscope::test
