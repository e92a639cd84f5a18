#include "core/base/files.hpp"

#include "core/base/audience.hpp"
#include "core/base/error.hpp"
#include "core/base/partial_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <random>
#include <system_error>

namespace eigenscope {

namespace fs = std::filesystem;

void throw_system_error(std::string_view action, const fs::path& path) {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), fmt::format("cannot {} {}", action, path.string()));
}

FileHandle::FileHandle(fs::path path, int flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) {
        throw_system_error((flags & O_ACCMODE) == O_RDONLY ? "read" : "write", path_);
    }
}

FileHandle::~FileHandle() {
    ::close(descriptor_);
}

void FileHandle::write(std::string_view bytes) const {
    while (!bytes.empty()) {
        const auto written = ::write(descriptor_, bytes.data(), bytes.size());
        if (written >= 0) {
            bytes.remove_prefix(written);
        } else if (errno != EINTR) {
            throw_system_error("write", path_);
        }
    }
}

void FileHandle::sync() const {
    // EINVAL: the file system has nothing to sync for this kind of file.
    if (::fsync(descriptor_) != 0 && errno != EINVAL) {
        throw_system_error("write", path_);
    }
}

std::string read_file(const fs::path& path) {
    try {
        const FileHandle file(path, O_RDONLY);
        std::string content;
        std::array<char, 1 << 16> buffer{};
        while (const auto count = ::read(file.descriptor(), buffer.data(), buffer.size())) {
            if (count > 0) {
                content.append(buffer.data(), count);
            } else if (errno != EINTR) {
                throw_system_error("read", path);
            }
        }
        return content;
    } catch (const std::system_error& error) {
        throw InputError("{}", error.what());
    }
}

void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& write) {
    const auto folder = fs::absolute(path).parent_path();
    std::error_code failure;
    if (fs::create_directories(folder, failure); failure) {
        throw std::system_error(failure, "cannot make the folder " + folder.string());
    }
    const auto aside =
        folder / fmt::format(".{}.{:08x}{}", path.filename().string(), std::random_device()(), partial_extension);
    try {
        create_for_audience(aside, path);
        write(aside);
        FileHandle(aside, O_RDONLY).sync();
        if (::rename(aside.c_str(), path.c_str()) != 0) {
            throw_system_error("write", path);
        }
    } catch (...) {
        // A library that failed may keep the file open, so only truncating it frees its disk space.
        fs::resize_file(aside, 0, failure);
        fs::remove(aside, failure);
        throw;
    }
    FileHandle(folder, O_RDONLY | O_DIRECTORY).sync();
}

void write_file(const fs::path& path, std::string_view content) {
    try {
        replace_file(path, [&](const fs::path& aside) { FileHandle(aside, O_WRONLY | O_CREAT).write(content); });
    } catch (const std::system_error& error) {
        // The user knows the file by its final name.
        throw std::system_error(error.code(), "cannot write " + path.string());
    }
}

void remove_partial_files(const fs::path& folder) {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
        if (is_partial_file(entry.path())) {
            fs::remove(entry.path(), ignored);
        }
    }
}

std::int64_t change_stamp(const std::filesystem::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
        return 0;
    }
    // Timestamps are coarse, but a replaced file also has a new inode, and an appended file has a new size.
    const std::int64_t identity = (status.st_ino * 7919 + status.st_size) % 1'000'003;
    return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec + identity;
}

std::filesystem::path user_cache_folder() {
    if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != '\0') {
        return cache;
    }
    const char* home = std::getenv("HOME");
    return (home != nullptr ? fs::path(home) : fs::temp_directory_path()) / ".cache";
}

} // namespace eigenscope
