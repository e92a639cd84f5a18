#pragma once

#include "core/base/files.hpp"

#include <filesystem>
#include <memory>

namespace eigenscope::store {

/// An exclusive lock that is released when the last process that has its descriptor closes it or ends.
class FileLock {
public:
    /// Does not wait: the result is false if another holds the lock.
    static FileLock try_acquire(const std::filesystem::path& path);
    /// Tests the lock without taking it, so it needs no write permission and never blocks a writer.
    static bool is_held(const std::filesystem::path& path);

    explicit operator bool() const { return file_ != nullptr; }
    int descriptor() const { return file_->descriptor(); }

private:
    std::unique_ptr<FileHandle> file_;
};

} // namespace eigenscope::store
