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

/// Calls `write` to fill a temporary file beside `path`, then syncs and renames it, so that readers see either the
/// whole old file or the whole new one. Creates missing folders.
void replace_file(const std::filesystem::path& path, const std::function<void(const std::filesystem::path&)>& write);

/// Replaces the file as `replace_file` does.
void write_file(const std::filesystem::path& path, std::string_view content);

/// Removes the temporary files that a killed `replace_file` left. No other process may be writing to the folder.
void remove_partial_files(const std::filesystem::path& folder);

/// Returns a number that changes whenever the file or the folder's listing does, and is close to the modification time
/// in nanoseconds. Returns 0 if the path does not exist.
std::int64_t change_stamp(const std::filesystem::path& path);

/// $XDG_CACHE_HOME, or ~/.cache.
std::filesystem::path user_cache_folder();

/// An open POSIX file, closed with this object.
class FileHandle {
public:
    /// `flags` are passed to open(2). The descriptor is not inherited by child programs.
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
