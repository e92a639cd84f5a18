#include "core/base/files.hpp"
#include "core/data/formats/npy.hpp"
#include "core/data/labels/label_file.hpp"
#include "core/data/vector_file.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace eigenscope::data {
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
        const Matrix matrix = read_vector_file(array_file(name)).vectors;
        EXPECT_EQ(matrix.rows, 2U) << name;
        EXPECT_EQ(matrix.values, values.get<std::vector<float>>()) << name;
    }
}

TEST(Npy, SaysWhyItRefusesAFile) {
    const auto refusal = [](const char* name) {
        return test::input_error_of([&] { read_vector_file(array_file(name)); });
    };
    EXPECT_THAT(refusal("objects.npy"), HasSubstr("plain numbers"));
    EXPECT_THAT(refusal("tokens.npy"), HasSubstr("3 axes"));
    EXPECT_THAT(refusal("huge.npy"), HasSubstr("too large"));
    EXPECT_THAT(refusal("empty.npy"), HasSubstr("no values"));
}

TEST(Npy, RefusesEveryTruncation) {
    const std::string whole = read_file(array_file("layout3.npy"));
    for (std::size_t length = 0; length < whole.size(); ++length) {
        EXPECT_THROW(parse_npy(whole.substr(0, length)), InputError);
    }
}

TEST(Npy, ReadsLabelsOfEveryType) {
    for (const char* name : {"labels.npy", "labels_float.npy", "labels_column.npy", "labels_text.npy",
                             "labels_bytes.npy", "labels_savetxt.txt"}) {
        EXPECT_THAT(read_label_file(array_file(name), 3).labels, ElementsAre("7", "", "3")) << name;
    }
    EXPECT_THAT(read_label_file(array_file("words.npy"), 3).labels, ElementsAre("négatif", "好", "négatif"));
    EXPECT_THAT(read_label_file(array_file("signs.npy"), 3).labels, ElementsAre("1", "-1", "1"));
    EXPECT_THAT(test::input_error_of([] { read_label_file(array_file("one_hot.npy"), 3); }), HasSubstr("multi-label"));
    EXPECT_THAT(test::input_error_of([] { read_label_file(array_file("objects.npy"), 1); }), HasSubstr("astype(str)"));
}

TEST(VectorFiles, EveryFormGivesTheMatrixOfTheNpy) {
    const auto expected = read_vector_file(array_file("layout3.npy")).vectors;
    for (const char* name :
         {"vectors.tsv", "vectors.txt", "vectors.csv.gz", "vectors.npz", "labelled.npz", "two.npz/after"}) {
        EXPECT_EQ(read_vector_file(array_file(name)).vectors, expected) << name;
    }
    const test::ScratchFolder folder;
    for (const char* text : {"\uFEFF0.5\t1\t\r\n-2\t3e2\t\r\n\r\n", "0,1\n0.5,1\n-2,300\n", ",0,1\n7,0.5,1\n8,-2,300\n",
                             "\"V1\" \"V2\"\n 0.5   1\n-2 +300\n", "0,5;1\n-2;300\n"}) {
        const auto matrix = read_vector_file(folder.write("vectors", text)).vectors;
        EXPECT_THAT(matrix.values, ElementsAre(0.5, 1, -2, 300)) << text;
        EXPECT_EQ(matrix.rows, 2U) << text;
        EXPECT_TRUE(starts_with_vectors(folder / "vectors")) << text;
    }
}

TEST(VectorFiles, AnNpzOffersItsLabelsAndAsksWhichMatrix) {
    EXPECT_THAT(read_label_file(read_vector_file(array_file("labelled.npz")).labels.value(), 2).labels,
                ElementsAre("b", "a"));
    EXPECT_THAT(read_label_file(array_file("labelled.npz/ids"), 2).labels, ElementsAre("5", "6"));
    EXPECT_THAT(test::input_error_of([] { read_vector_file(array_file("two.npz")); }), HasSubstr("two.npz/before"));
}

TEST(VectorFiles, WhatIsNoMatrixIsNamed) {
    const test::ScratchFolder folder;
    const auto refusal = [&](const char* text) {
        EXPECT_FALSE(starts_with_vectors(folder.write("vectors", text))) << text;
        return test::input_error_of([&] { read_vector_file(folder / "vectors"); });
    };
    EXPECT_THAT(refusal("0.5\t1\n2\n"), HasSubstr("line 2 has 1 cell"));
    EXPECT_THAT(refusal("0.5\t1\n2\tcat\n"), HasSubstr("line 2 has 'cat' in column 2"));
    EXPECT_THAT(refusal("a,b,label\n0.5,1,0\n"), HasSubstr("its column 'label' is not a dimension"));
    EXPECT_THAT(refusal("# x y\n0.5\t1\n#DIV/0!\t2\n"), HasSubstr("line 3 has '#DIV/0!' in column 1"));
    EXPECT_THAT(refusal(""), HasSubstr("no values"));
    EXPECT_FALSE(starts_with_vectors(array_file("labels.npy")));
    EXPECT_FALSE(starts_with_vectors(array_file("labels_savetxt.txt")));
}

} // namespace
} // namespace eigenscope::data
