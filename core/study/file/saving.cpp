#include "core/study/file/saving.hpp"

#include "core/base/audience.hpp"
#include "core/base/files.hpp"
#include "core/store/workspace.hpp"

#include <algorithm>

namespace eigenscope::study {

std::string loss_from_overwriting(const std::filesystem::path& file, const std::string& last_seen) {
    if (!std::filesystem::exists(file)) {
        return {};
    }
    const auto name = file.filename().string();
    const auto text = read_file(file);
    if (text != last_seen) {
        return fmt::format("{} has changed since the form read it. Saving would lose those changes.", name);
    }
    // A '#' inside a value is written again; one that starts a comment is not.
    const auto rewritten = study_file_text(parse_study_file(text, file), file.parent_path());
    if (std::ranges::count(text, '#') > std::ranges::count(rewritten, '#')) {
        return fmt::format("{} has comments. Saving keeps every setting, but would lose the comments.", name);
    }
    return {};
}

std::string save_study(const StudyFile& study, const std::filesystem::path& file) {
    auto text = study_file_text(study, file.parent_path());
    // The path is resolved so that a symbolic link is not replaced by a copy.
    write_public_file(std::filesystem::weakly_canonical(file), text);
    return text;
}

std::filesystem::path stage_launch(const StudyFile& study, const std::filesystem::path& workspace) {
    auto file = store::Workspace::create(workspace).path() / "launched" / (store::file_name_for(study.name) + ".toml");
    write_file(file, study_file_text(study));
    return file;
}

std::string users_file(const std::filesystem::path& file, const std::filesystem::path& workspace) {
    std::error_code missing;
    const auto own = std::filesystem::canonical(file, missing);
    const bool is_staged = std::filesystem::equivalent(own.parent_path(), workspace / "launched", missing);
    return is_staged || !std::filesystem::is_regular_file(own) ? "" : own.string();
}

} // namespace eigenscope::study
