#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace eigenscope::test {

/// How long a test waits before it assumes a hang. Sanitizers make the programs several times slower.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr std::chrono::minutes patience{6};
#else
constexpr std::chrono::minutes patience{2};
#endif
constexpr int patience_ms = std::chrono::milliseconds(patience).count();

/// A fresh folder that is removed with this object. Its name holds a space and non-Latin letters on purpose.
class ScratchFolder {
public:
    ScratchFolder();
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }
    /// Writes a file, making its folders, and returns its path.
    std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;

private:
    std::filesystem::path path_;
};

/// The folder that tests/reference/<name>.py filled.
std::filesystem::path reference_folder(std::string_view name);

/// The real data sets, if EIGENSCOPE_DATA names them.
std::optional<std::filesystem::path> data_folder();

/// The message of the InputError that `action` throws. Fails the test if it throws none.
std::string input_error_of(const std::function<void()>& action);

} // namespace eigenscope::test

#define SKIP_WITHOUT_DATA()                                                                                            \
    if (!eigenscope::test::data_folder()) {                                                                            \
        GTEST_SKIP() << "EIGENSCOPE_DATA does not name the folder of real data sets";                                  \
    }
