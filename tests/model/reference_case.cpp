#include "tests/model/reference_case.hpp"

#include "core/base/files.hpp"
#include "core/model/formats/safetensors.hpp"
#include "core/train/loaded_model.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

namespace eigenscope::test {

ReferenceCase::ReferenceCase(std::filesystem::path folder)
    : folder_(std::move(folder)), description_(nlohmann::json::parse(read_file(folder_ / "case.json"))) {}

std::vector<spec::Tokens> ReferenceCase::rows(const char* key) const {
    std::vector<spec::Tokens> tokens;
    for (const auto& row : description_.at(key)) {
        tokens.push_back({.ids = row.at("ids"), .type_ids = row.at("type_ids")});
    }
    return tokens;
}

FloatArrays ReferenceCase::arrays(const std::string& file) const {
    const auto bytes = read_file(folder_ / (file + ".safetensors"));
    FloatArrays arrays;
    for (const auto& [name, tensor] : model::parse_safetensors(bytes)) {
        auto& values = arrays[name] = std::vector<float>(tensor.bytes.size() / sizeof(float));
        tensor.bytes.copy(reinterpret_cast<char*>(values.data()), tensor.bytes.size());
    }
    return arrays;
}

testing::AssertionResult all_close(std::span<const float> actual, std::span<const float> expected, double absolute,
                                   double relative) {
    if (actual.size() != expected.size() || expected.empty()) {
        return testing::AssertionFailure() << actual.size() << " values where " << expected.size() << " are expected";
    }
    const auto [lowest, highest] = std::ranges::minmax(expected);
    const double tolerance = absolute + relative * std::max(-lowest, highest);
    for (std::size_t index = 0; index < actual.size(); ++index) {
        if (!(std::abs(actual[index] - expected[index]) <= tolerance)) {
            return testing::AssertionFailure() << "value " << index << " is " << actual[index] << ", not within "
                                               << tolerance << " of " << expected[index];
        }
    }
    return testing::AssertionSuccess();
}

bool run_reference_script(const std::string& name, const std::vector<std::string>& arguments) {
    std::vector<std::string> words = {EIGENSCOPE_PYTHON, "-B", EIGENSCOPE_SCRIPT_FOLDER "/" + name};
    words.insert(words.end(), arguments.begin(), arguments.end());
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    pid_t child = 0;
    int status = 0;
    return ::posix_spawn(&child, pointers.front(), nullptr, nullptr, pointers.data(), environ) == 0 &&
           ::waitpid(child, &status, 0) == child && status == 0;
}

std::string DeviceTest::label(const testing::TestParamInfo<ParamType>& info) {
    auto text = std::get<0>(info.param) + "_" + std::get<1>(info.param);
    std::ranges::replace(text, '-', '_');
    return text;
}

void DeviceTest::SetUp() {
    if (device() == "cuda" && train::gpu_count() == 0) {
        GTEST_SKIP() << "there is no GPU, or LibTorch is its CPU build";
    }
}

} // namespace eigenscope::test
