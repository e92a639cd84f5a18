#pragma once

#include "core/spec/tensors.hpp"
#include "core/spec/tokens.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace eigenscope::test {

using FloatArrays = std::map<std::string, std::vector<float>>;

/// A folder that `save_case` of reference/tiny_models.py filled.
class ReferenceCase {
public:
    explicit ReferenceCase(std::filesystem::path folder);

    const nlohmann::json& operator[](const char* key) const { return description_.at(key); }
    std::filesystem::path model() const { return description_.at("model").get<std::string>(); }
    std::vector<spec::Tokens> rows(const char* key = "rows") const;
    /// The tensors of <file>.safetensors, flattened.
    FloatArrays arrays(const std::string& file) const;

private:
    std::filesystem::path folder_;
    nlohmann::json description_;
};

/// Whether no element differs by more than absolute + relative · (the largest expected magnitude).
testing::AssertionResult all_close(std::span<const float> actual, std::span<const float> expected, double absolute,
                                   double relative = 0);

/// Runs a script of tests/reference, and returns whether it succeeded.
bool run_reference_script(const std::string& name, const std::vector<std::string>& arguments);

/// A test of one named case on one device, skipped where that device is missing.
class DeviceTest : public testing::TestWithParam<std::tuple<std::string, std::string>> {
public:
    static std::string label(const testing::TestParamInfo<ParamType>& info);

protected:
    void SetUp() override;
    static const std::string& case_name() { return std::get<0>(GetParam()); }
    static const std::string& device() { return std::get<1>(GetParam()); }
};

} // namespace eigenscope::test

#define ON_EVERY_DEVICE(suite, ...)                                                                                    \
    INSTANTIATE_TEST_SUITE_P(, suite, testing::Combine(testing::Values(__VA_ARGS__), testing::Values("cpu", "cuda")),  \
                             eigenscope::test::DeviceTest::label)
