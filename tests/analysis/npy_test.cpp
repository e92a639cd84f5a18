#include "core/base/files.hpp"
#include "core/store/npy.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace eigenscope::store {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::filesystem::path array_file(const std::string& name) {
    return test::reference_folder("arrays") / name;
}

TEST(Npy, ReadsEveryLayoutThatNumpyWrites) {
    const auto layouts = nlohmann::json::parse(read_file(array_file("layouts.json")));
    ASSERT_EQ(layouts.size(), 36U);
    for (const auto& [name, values] : layouts.items()) {
        const Matrix matrix = read_embeddings(array_file(name)).cls;
        EXPECT_EQ(matrix.rows, 2U) << name;
        EXPECT_EQ(matrix.values, values.get<std::vector<float>>()) << name;
    }
}

TEST(Npy, SaysWhyItRefusesAFile) {
    const auto refusal = [](const char* name) {
        return test::input_error_of([&] { read_embeddings(array_file(name)); });
    };
    EXPECT_THAT(refusal("objects.npy"), HasSubstr("plain numbers"));
    EXPECT_THAT(refusal("tokens.npy"), HasSubstr("3 axes"));
    EXPECT_THAT(refusal("huge.npy"), HasSubstr("too large"));
    EXPECT_THAT(refusal("empty.npy"), HasSubstr("no values"));
}

TEST(Npy, RefusesEveryTruncation) {
    const std::string whole = read_file(array_file("layout3.npy"));
    for (std::size_t length = 0; length < whole.size(); ++length) {
        EXPECT_THAT(test::input_error_of([&] { parse_npy(whole.substr(0, length), "cut.npy"); }), HasSubstr("cut.npy"));
    }
}

TEST(Npy, ReadsLabelsFromAVectorOrLines) {
    EmbeddingSet set{.label = {-1, -1, -1}};
    read_labels(array_file("labels.npy"), set);
    EXPECT_THAT(set.label, ElementsAre(1, -1, 0));
    EXPECT_THAT(set.label_names, ElementsAre("3", "7"));

    const test::ScratchFolder folder;
    read_labels(folder.write("labels.txt", "yes\r\nno\r\nyes\r\n \r\n\r\n"), set);
    EXPECT_THAT(set.label, ElementsAre(1, 0, 1));
    EXPECT_THAT(test::input_error_of([&] { read_labels(folder.write("short.txt", "a\n"), set); }),
                HasSubstr("1 label, but the embeddings have 3 rows"));
}

} // namespace
} // namespace eigenscope::store
