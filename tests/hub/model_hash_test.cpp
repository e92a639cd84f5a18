#include "core/base/files.hpp"
#include "core/hub/model_hash.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <thread>

namespace eigenscope::hub {
namespace {

namespace fs = std::filesystem;

TEST(ModelHash, ReadsLargeWeightsAgainOnlyAfterAChange) {
    const test::ScratchFolder folder;
    ::setenv("XDG_CACHE_HOME", (folder / "cache").c_str(), /*replace=*/1);
    folder.write("model/config.json", "{}");
    const auto weights = folder.write("model/model.safetensors", std::string(33 << 20, 'a'));
    const auto hash = [&] {
        bool read = false;
        const Progress progress{.on_advance = [&](std::string_view activity, auto, auto) {
            read = read || activity.ends_with("model.safetensors");
        }};
        auto text = model_hash(folder / "model", {}, progress);
        return std::pair(text, read);
    };
    // The hash of a file that has just changed is never cached.
    const auto let_age = [] { std::this_thread::sleep_for(std::chrono::seconds(3)); };
    const auto first = hash().first;
    let_age();
    EXPECT_EQ(hash(), std::pair(first, true));
    EXPECT_EQ(hash(), std::pair(first, false));

    const auto note = fs::directory_iterator(folder / "cache/eigenscope/hashes")->path();
    write_file(note, 'f' + read_file(note));
    EXPECT_EQ(hash(), std::pair(first, true));

    const auto written = fs::last_write_time(weights);
    std::ofstream(weights, std::ios::in | std::ios::out) << 'b';
    fs::last_write_time(weights, written);
    let_age();
    EXPECT_NE(hash().first, first);
}

} // namespace
} // namespace eigenscope::hub
