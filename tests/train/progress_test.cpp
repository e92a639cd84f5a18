#include "core/run/run_context.hpp"
#include "tests/train/harness.hpp"

#include <gmock/gmock.h>

namespace eigenscope::run {
namespace {

TEST(EncodingASplit, CountsUpOnceThoughTheProbeRowsHaveAPassOfTheirOwn) {
    const auto reference = test::training_case("retrain_bert");
    const train::LoadedModel model(reference.model(), "cpu", "fp32");
    TokenisedRows rows{.tokens = reference.rows()};
    const std::size_t count = rows.tokens.size();
    rows.rows.resize(count);
    rows.labels.classes.resize(count);

    std::vector<std::pair<std::uint64_t, std::uint64_t>> reports;
    const auto watch = [&](std::string_view activity, std::uint64_t done, std::uint64_t total) {
        if (activity == "Encoding") {
            reports.emplace_back(done, total);
        }
    };
    encode_split(model, spec::read_model_config(reference.model()).layers, {.label_names = {"only"}, .probe_rows = 4},
                 rows, Coverage::all_rows, {.on_advance = watch});
    using testing::Pair;
    EXPECT_THAT(reports, testing::ElementsAre(Pair(0, count), Pair(4, count), Pair(4, count), Pair(count, count)));
}

} // namespace
} // namespace eigenscope::run
