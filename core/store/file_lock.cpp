#include "core/store/file_lock.hpp"

#include <fcntl.h>

#include <cerrno>

namespace eigenscope::store {
namespace {

// Open-file-description locks: unlike flock they can be tested without being taken, and unlike classic POSIX locks
// they hold between threads and survive the closing of another descriptor.
struct flock whole_file() {
    struct flock region{};
    region.l_type = F_WRLCK;
    region.l_whence = SEEK_SET;
    return region;
}

} // namespace

FileLock FileLock::try_acquire(const std::filesystem::path& path) {
    std::error_code failure;
    if (std::filesystem::create_directories(path.parent_path(), failure); failure) {
        throw std::system_error(failure, "cannot make the folder " + path.parent_path().string());
    }
    auto file = std::make_unique<FileHandle>(path, O_RDWR | O_CREAT);
    auto region = whole_file();
    FileLock lock;
    if (::fcntl(file->descriptor(), F_OFD_SETLK, &region) == 0) {
        lock.file_ = std::move(file);
    } else if (errno != EAGAIN && errno != EACCES) {
        throw_system_error("lock", path);
    }
    return lock;
}

bool FileLock::is_held(const std::filesystem::path& path) {
    if (!std::filesystem::exists(path)) {
        return false;
    }
    auto region = whole_file();
    return ::fcntl(FileHandle(path, O_RDONLY).descriptor(), F_OFD_GETLK, &region) == 0 && region.l_type != F_UNLCK;
}

} // namespace eigenscope::store
