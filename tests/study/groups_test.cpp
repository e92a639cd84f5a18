// group_by and drop_duplicates hold for every split that is drawn.

#include "core/study/tasks/task_rows.hpp"
#include "tests/support/fixtures.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

namespace eigenscope::study {
namespace {

class Groups : public testing::Test {
protected:
    /// 100 patients with 6 rows each.
    Groups() {
        std::string rows = "text,label,patient\n";
        for (int row = 0; row < 600; ++row) {
            rows += fmt::format("note {},{},{}{}\n", row, row % 100 % 3 == 0 ? "ill" : "well", row < 300 ? 'p' : 'P',
                                row % 100);
        }
        folder.write("rows.csv", rows);
        folder.write("eval.csv", "text,label\nNote  7,well\nanother,ill\nanother,ill\n");
    }

    std::vector<Draw> draws(const std::string& keys) {
        const auto study = parse_study_file("[[task]]\nname = 't'\ntrain = 'rows.csv'\n" + keys, folder / "s.toml");
        return draw_rows(read_tasks(study, {}).front(), files, {});
    }

    std::set<std::int64_t> positions(const store::RowsRef& rows, int modulus = 600) const {
        std::set<std::int64_t> found;
        std::ranges::for_each(files.rows(rows), [&](const store::Row& row) { found.insert(row.row % modulus); });
        return found;
    }

    void expect_patients_apart(const Draw& draw) const {
        auto all = positions(draw.train, 100);
        auto count = all.size();
        for (const auto& [name, split] : draw.splits) {
            if (files.rows(split.rows).front().columns.contains("patient")) {
                count += positions(split.rows, 100).size();
                all.merge(positions(split.rows, 100));
            }
        }
        EXPECT_EQ(all.size(), count) << draw.size;
    }

    test::ScratchFolder folder;
    RowFiles files;
};

TEST_F(Groups, HeldOutRowsShareNoGroupWithAnyOthers) {
    for (const std::string source : {"eval_fraction = 0.2\n", "eval = 'eval.csv'\n"}) {
        for (const char* size : {"", "train_size = 200", "per_class = 40"}) {
            for (const auto& draw :
                 draws(source + "group_by = 'patient'\nholdout_size = 90\ndata_seed = [0, 1]\n" + size)) {
                EXPECT_EQ(draw.splits.at("holdout").rows.count, 90U) << size;
                expect_patients_apart(draw);
            }
        }
    }
    EXPECT_EQ(draws("eval = 'eval.csv'\ngroup_by = 'patient'\nholdout_size = 1")[0].train.count, 594U);
    EXPECT_THAT(test::input_error_of(
                    [&] { draws("eval = 'eval.csv'\ngroup_by = 'patient'\nholdout_size = 2\ntrain_size = 598"); }),
                testing::HasSubstr("every group"));
}

TEST_F(Groups, SubsetsKeepTheirSizesAndNest) {
    for (const auto& [grid, counts] :
         {std::pair("train_size = [50, 300, 400, 470]", std::vector{50U, 300U, 400U, 470U}),
          {"per_class = [10, 100, 150]", {20U, 200U, 300U}}}) {
        const auto all = draws(std::string("eval_fraction = 0.2\ngroup_by = 'patient'\n") + grid);
        for (std::size_t index = 0; index < counts.size(); ++index) {
            EXPECT_EQ(all.at(index).train.count, counts[index]);
            EXPECT_TRUE(all[index].splits.contains("holdout"));
            EXPECT_TRUE(std::ranges::includes(positions(all.back().train), positions(all[index].train)));
            expect_patients_apart(all[index]);
        }
    }
}

TEST_F(Groups, NoTextIsOnTwoSidesWithoutDuplicates) {
    const auto draw = draws("eval = 'eval.csv'\ndrop_duplicates = true\nholdout_size = 100").front();
    EXPECT_EQ(draw.splits.at("eval").rows.count, 2U);
    auto rows = positions(draw.train);
    rows.merge(positions(draw.splits.at("holdout").rows));
    EXPECT_EQ(rows.size(), 599U);
    EXPECT_FALSE(rows.contains(7));
}

} // namespace
} // namespace eigenscope::study
