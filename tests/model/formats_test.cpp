#include "core/base/files.hpp"
#include "core/model/formats/safetensors.hpp"
#include "core/model/formats/torch_file.hpp"
#include "core/train/loaded_model.hpp"
#include "tests/model/reference_case.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

namespace eigenscope::model {
namespace {

using test::input_error_of;
using testing::AllOf;
using testing::HasSubstr;

std::filesystem::path format_folder(const std::string& name) {
    return test::reference_folder("families") / "formats" / name;
}

std::string smallest_file(const std::string& name) {
    return read_file(test::reference_folder("families") / "smallest" / name);
}

train::LoadReport report_of(const std::filesystem::path& folder) {
    return train::LoadedModel(folder, "cpu", "fp32").load_report();
}

std::string safetensors_with(const std::string& header, std::size_t data_bytes) {
    const std::uint64_t size = header.size();
    return std::string(reinterpret_cast<const char*>(&size), sizeof size) + header + std::string(data_bytes, '\0');
}

class FileFormat : public testing::TestWithParam<std::string> {};

TEST_P(FileFormat, GivesExactlyTheWeightsThatWereSaved) {
    const test::ReferenceCase reference(format_folder(GetParam()));
    const test::ScratchFolder scratch;
    train::LoadedModel(reference.model(), "cpu", "fp32").export_to(scratch.path(), {"a", "b", "c"});
    scratch.write("case.json", "{}");
    EXPECT_TRUE(test::ReferenceCase(scratch.path()).arrays("model") == reference.arrays("expected"));
}

INSTANTIATE_TEST_SUITE_P(, FileFormat,
                         testing::Values("sharded_safetensors", "float16", "bfloat16", "float64", "zip", "zip64",
                                         "zip_float16", "zip_bfloat16", "zip_float64", "legacy", "protocol_4",
                                         "no_prefix", "wrapped", "old_names", "sharded_bin", "tied",
                                         "tied_without_shared"),
                         [](const auto& test_info) { return test_info.param; });

TEST(Loading, ReportsWhatItIgnoredAndExecutesNothing) {
    const auto report = report_of(format_folder("old_names"));
    EXPECT_THAT(report.ignored, testing::UnorderedElementsAre("bert.embeddings.position_ids",
                                                              "cls.predictions.decoder.weight", "config", "trap"));
    EXPECT_EQ(report.loaded.size(), test::ReferenceCase(format_folder("old_names")).arrays("expected").size());
    EXPECT_THAT(report.initialised, testing::IsEmpty());
    EXPECT_FALSE(std::filesystem::exists(format_folder("executed")));
    EXPECT_THAT(report_of(format_folder("tied")).ignored, testing::IsEmpty());
}

/// A copy of a sound checkpoint, for a test to damage.
class DamagedFolder : public testing::Test {
protected:
    void copy(const std::string& format) const { std::filesystem::copy(format_folder(format), folder.path()); }

    void configure(const char* key, const nlohmann::json& value) const {
        auto config = nlohmann::json::parse(read_file(folder / "config.json"));
        config[key] = value;
        folder.write("config.json", config.dump());
    }

    std::string error() const {
        return input_error_of([&] { report_of(folder.path()); });
    }

    test::ScratchFolder folder;
};

TEST_F(DamagedFolder, NamesAMissingBodyTensor) {
    copy("zip");
    configure("num_hidden_layers", 4);
    EXPECT_THAT(error(), HasSubstr("lack the tensor bert.encoder.layer.3.attention.self.query.weight"));
}

TEST_F(DamagedFolder, NamesATensorOfTheWrongShapeBeforeMakingRoomForIt) {
    copy("zip");
    configure("vocab_size", 9'000'000);
    EXPECT_THAT(error(), HasSubstr("word_embeddings.weight has the shape [60, 16] where [9000000, 16] is needed"));
}

TEST_F(DamagedFolder, NamesAMissingShard) {
    copy("sharded_bin");
    std::filesystem::remove(folder / "pytorch_model-1.bin");
    EXPECT_THAT(error(), HasSubstr("pytorch_model-1.bin is missing"));
}

TEST_F(DamagedFolder, RefusesAShardOutsideTheFolder) {
    copy("sharded_bin");
    folder.write("pytorch_model.bin.index.json", R"({"weight_map": {"a": "../other.bin"}})");
    EXPECT_THAT(error(), HasSubstr("outside its folder"));
}

TEST_F(DamagedFolder, ExplainsFilesThatHoldNoWeights) {
    copy("zip");
    folder.write("pytorch_model.bin", "version https://git-lfs.github.com/spec/v1\n");
    EXPECT_THAT(error(), HasSubstr("git lfs pull"));
    folder.write("pytorch_model.bin", "<html>Not found</html>");
    EXPECT_THAT(error(), AllOf(HasSubstr("pytorch_model.bin"), HasSubstr("not a file that torch.save wrote")));
    std::filesystem::remove(folder / "pytorch_model.bin");
    EXPECT_THAT(error(), HasSubstr("has no weights"));
}

TEST_F(DamagedFolder, RefusesAnArchiveThatWasCompressed) {
    copy("compressed");
    EXPECT_THAT(error(), HasSubstr("it is compressed"));
}

TEST_F(DamagedFolder, RefusesQuantisedWeights) {
    copy("zip");
    folder.write("model.safetensors", safetensors_with(R"({"embeddings.word_embeddings.weight":
        {"dtype": "I8", "shape": [60, 16], "data_offsets": [0, 960]}})",
                                                       960));
    EXPECT_THAT(error(), HasSubstr("not quantised"));
}

TEST_F(DamagedFolder, NamesATensorThatIsNotFinite) {
    train::LoadedModel(format_folder("zip"), "cpu", "fp32").export_to(folder.path(), {"a", "b", "c"});
    auto bytes = read_file(folder / "model.safetensors");
    const auto place =
        parse_safetensors(bytes).at("bert.encoder.layer.1.output.dense.weight").bytes.data() - bytes.data();
    for (const float value : {std::numeric_limits<float>::quiet_NaN(), -std::numeric_limits<float>::infinity()}) {
        folder.write("model.safetensors",
                     bytes.replace(place + 44, sizeof value, reinterpret_cast<const char*>(&value), sizeof value));
        EXPECT_THAT(error(), HasSubstr("layer.1.output.dense.weight holds NaN or infinity"));
    }
}

TEST(Safetensors, FindsATensorThatIsOnlyAnAlias) {
    const auto file = safetensors_with(R"({"__metadata__": {"format": "pt", "words": "decoder", "own": "decoder"},
        "decoder": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]},
        "own": {"dtype": "F32", "shape": [1], "data_offsets": [8, 12]}})",
                                       12);
    const auto tensors = parse_safetensors(file);
    EXPECT_EQ(tensors.size(), 3U);
    EXPECT_EQ(tensors.at("words").bytes.data(), tensors.at("decoder").bytes.data());
    EXPECT_EQ(tensors.at("own").shape, spec::Shape{1});
}

TEST_F(DamagedFolder, HasNoHeadUnlessTheConfigurationClaimsOne) {
    copy("zip");
    configure("architectures", {"BertForTokenClassification"});
    const train::LoadedModel model(folder.path(), "cpu", "fp32");
    const std::vector<spec::Tokens> rows = {{.ids = {3, 4}, .type_ids = {0, 0}}};
    EXPECT_TRUE(model.encode(rows, {}, {}).logits.empty());
    EXPECT_THAT(model.load_report().ignored, testing::Contains("classifier.weight"));
    EXPECT_THAT(input_error_of([&] { model.export_to(folder / "out", {}); }), HasSubstr("no classification head"));
}

TEST(WeightFiles, AreRefusedWhereverTheyAreCutShort) {
    for (const std::string name : {"model.safetensors", "zip.bin", "legacy.bin", "protocol_4.bin"}) {
        const auto parse = name.ends_with(".bin") ? parse_torch_file : parse_safetensors;
        const auto bytes = smallest_file(name);
        EXPECT_EQ(parse(bytes).at("b").shape, (spec::Shape{2, 2})) << name;
        // A ZIP's last fields say nothing that is needed.
        const auto needed = name == "zip.bin" ? bytes.rfind("PK\5\6") + 4 : bytes.size();
        for (std::size_t size = 0; size < needed; ++size) {
            EXPECT_THROW(parse(bytes.substr(0, size)), InputError) << name << " cut to " << size;
        }
    }
}

TEST(Safetensors, RefusesTensorsThatDoNotFitTheirBytes) {
    for (const std::string entry :
         {R"("shape": [3], "data_offsets": [0, 8])", R"("shape": [1], "data_offsets": [0, 8])",
          R"("shape": [2], "data_offsets": [4, 12])", R"("shape": [2], "data_offsets": [8, 0])",
          R"("shape": [-2, -1], "data_offsets": [0, 8])", R"("shape": [2.0], "data_offsets": [0, 8])",
          R"("shape": [4611686018427387906, 4611686018427387905], "data_offsets": [0, 8])", R"("shape": [2])"}) {
        EXPECT_THROW(parse_safetensors(safetensors_with(R"({"a": {"dtype": "F32", )" + entry + "}}", 8)), InputError)
            << entry;
    }
}

} // namespace
} // namespace eigenscope::model
