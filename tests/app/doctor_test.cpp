#include "tests/app/command_line.hpp"

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class Doctor : public CommandLine {
protected:
    nlohmann::json diagnosis() const { return nlohmann::json::parse(succeed({"doctor", "--json"})); }
};

TEST_F(Doctor, ChecksEveryDeviceAgainstPlainFloat32) {
    const auto found = diagnosis();
    EXPECT_EQ(found["devices"][0]["kind"], "cpu");
    for (const auto& device : found["devices"]) {
        EXPECT_EQ(device["checks"].back()["precision"], device["precision"]);
        for (const auto& check : device["checks"]) {
            EXPECT_EQ(check["passed"], true);
            EXPECT_GT(check["error"], 0) << "the device was compared with itself";
        }
    }
    EXPECT_EQ(found["why_no_gpu"].is_null(), found["devices"].size() > 1);
    EXPECT_THAT(succeed({"doctor"}), testing::AllOf(HasSubstr("LibTorch    2."), HasSubstr("fp32 passed")));
}

TEST_F(Doctor, SaysWhyNoGpuIsInUse) {
    if (!diagnosis()["versions"]["LibTorch"].get<std::string>().ends_with("(CPU build)")) {
        GTEST_SKIP() << "LibTorch for CUDA would try to use the mock driver";
    }
    const auto with_driver = [&](const std::string& error, const std::string& visible) {
        return call("/usr/bin/env", {std::string("LD_LIBRARY_PATH=") + MOCK_DRIVER_FOLDER, "MOCK_DRIVER_ERROR=" + error,
                                     "CUDA_VISIBLE_DEVICES=" + visible, EIGENSCOPE_PROGRAM, "doctor"})
            .output;
    };
    EXPECT_THAT(with_driver("0", "0"), HasSubstr("finds Mock GPU, but this LibTorch is the CPU build"));
    EXPECT_THAT(with_driver("100", "7"), HasSubstr("CUDA_VISIBLE_DEVICES is \"7\""));
    EXPECT_THAT(with_driver("803", "0"), HasSubstr("does not start (CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)"));
}

TEST_F(Doctor, LoadsNoLibraryFromTheWorkingFolder) {
    const auto answer =
        call("/usr/bin/env", {"-C", MOCK_DRIVER_FOLDER, "MOCK_DRIVER_ERROR=0", EIGENSCOPE_PROGRAM, "doctor"});
    EXPECT_EQ(answer.status, 0) << answer.errors;
    EXPECT_THAT(answer.output, testing::Not(HasSubstr("Mock GPU")));
}

} // namespace
} // namespace eigenscope::test
