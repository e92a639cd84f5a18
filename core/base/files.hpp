#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace eigenscope {

/// Throws "cannot <action> <path>: <errno's text>".
[[noreturn]] void throw_system_error(std::string_view action, const std::filesystem::path& path);

/// Throws InputError if the file is missing or unreadable.
std::string read_file(const std::filesystem::path& path);

/// Has `write` fill a file beside `path`, then syncs and renames it, so that readers see the old file or the new one,
/// whole. Makes missing folders.
void replace_file(const std::filesystem::path& path, const std::function<void(const std::filesystem::path&)>& write);

/// Replaces the file as `replace_file` does.
void write_file(const std::filesystem::path& path, std::string_view content);

/// Removes what a killed `replace_file` left in a folder. Only for a folder that no other process writes to.
void remove_partial_files(const std::filesystem::path& folder);

/// Close to the time of the last change to the file or the folder's list, and different after each; 0 if it is missing.
std::int64_t change_stamp(const std::filesystem::path& path);

/// $XDG_CACHE_HOME, or ~/.cache.
std::filesystem::path user_cache_folder();

/// An open POSIX file, closed with this object.
class FileHandle {
public:
    /// `flags` are open(2)'s. The descriptor is not inherited by child programs.
    FileHandle(std::filesystem::path path, int flags);
    ~FileHandle();
    FileHandle(const FileHandle&) = delete;
    FileHandle& operator=(const FileHandle&) = delete;

    int descriptor() const { return descriptor_; }
    void write(std::string_view bytes) const;
    void sync() const;

private:
    std::filesystem::path path_;
    int descriptor_;
};

} // namespace eigenscope
