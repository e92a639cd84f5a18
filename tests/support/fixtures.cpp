#include "tests/support/fixtures.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

namespace eigenscope::test {

ScratchFolder::ScratchFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "eigenscope тест XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr) {
        throw_system_error("make the folder", pattern);
    }
    path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchFolder::write(const std::filesystem::path& name, std::string_view content) const {
    write_file(path_ / name, content);
    return path_ / name;
}

std::filesystem::path reference_folder(std::string_view name) {
    return std::filesystem::path(EIGENSCOPE_REFERENCE_FOLDER) / name;
}

std::optional<std::filesystem::path> data_folder() {
    const char* folder = std::getenv("EIGENSCOPE_DATA");
    if (folder == nullptr || !std::filesystem::is_directory(folder)) {
        return std::nullopt;
    }
    return folder;
}

std::string input_error_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.what();
    }
    ADD_FAILURE() << "expected an InputError";
    return {};
}

} // namespace eigenscope::test
