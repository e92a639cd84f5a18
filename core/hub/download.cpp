#include "core/hub/download.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/hub/http.hpp"
#include "core/hub/sha256.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <chrono>
#include <thread>

namespace eigenscope::hub {

namespace fs = std::filesystem;

namespace {

/// The limit on consecutive attempts that make no progress.
constexpr int max_fruitless_attempts = 3;
constexpr std::chrono::milliseconds retry_pause{200};

/// Polls, as a blocking flock could not be cancelled. On a file system without locks it goes ahead: the checksum
/// still guards the result.
void wait_for_lock(const FileHandle& lock, const RemoteFile& file, const Progress& progress) {
    while (::flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0 && (errno == EWOULDBLOCK || errno == EINTR)) {
        progress.advance("Waiting for another download of " + file.name(), 0, 0);
        std::this_thread::sleep_for(retry_pause);
    }
}

/// The part of a remote file that has arrived so far.
class PartialFile {
public:
    PartialFile(const RemoteFile& file, fs::path path, const Connection& connection, const Progress& progress)
        : file_(file), path_(std::move(path)), handle_(path_, O_WRONLY | O_CREAT | O_APPEND), connection_(connection),
          progress_(progress), size_(fs::file_size(path_)) {}

    bool empty() const { return size_ == 0; }

    void discard() {
        fs::resize_file(path_, 0);
        size_ = 0;
    }

    void complete() {
        std::uint64_t furthest = size_;
        for (int fruitless = 0; file_.size == 0 || size_ < file_.size;) {
            try {
                request_rest();
                break;
            } catch (const NetworkError& error) {
                fruitless = size_ > furthest ? 0 : fruitless + 1;
                furthest = std::max(furthest, size_);
                if (fruitless == max_fruitless_attempts) {
                    throw InputError("cannot download {}: {}. Check the connection and try again; the download "
                                     "continues where it stopped",
                                     file_.url, error.what());
                }
                std::this_thread::sleep_for(retry_pause * fruitless);
            }
        }
        handle_.sync();
    }

    /// Describes how the content differs from the stated size or checksum. Returns an empty string if it matches.
    std::string defect() const {
        if (file_.size != 0 && size_ != file_.size) {
            return fmt::format("it has {} bytes, not {}", size_, file_.size);
        }
        if (file_.checksum.empty()) {
            return {};
        }
        const auto actual =
            file_.checksum.size() == 40 ? git_blob_id(path_) : sha256_of_file(path_, {.stop = progress_.stop});
        return actual == file_.checksum ? "" : fmt::format("its checksum is {}, not {}", actual, file_.checksum);
    }

private:
    void request_rest() {
        auto url = file_.url;
        for (int hop = 0; hop <= max_redirects; ++hop) {
            const auto response = request(url);
            if (response.succeeded()) {
                return;
            }
            if (response.status == 416) {
                discard();
                throw NetworkError("the server cannot continue the download");
            }
            // These responses forbid an immediate retry.
            if (response.status == 429 || (response.transient() && response.retry_after > 0)) {
                throw InputError("cannot download {}: the server answered {}. Try again later", file_.url,
                                 response.text());
            }
            if (response.transient()) {
                throw NetworkError("the server answered " + response.text());
            }
            if (response.location.empty()) {
                throw InputError("cannot download {}: the server answered {}", file_.url, response.text());
            }
            url = response.location;
        }
        throw InputError("cannot download {}: the server redirects in a loop", file_.url);
    }

    Response request(const std::string& url) {
        const auto activity = "Downloading " + file_.name();
        bool started = false;
        return http_get(url, size_, connection_, progress_, [&](const Response& response, std::string_view bytes) {
            if (!std::exchange(started, true) && response.status != 206) {
                discard();
            }
            if (file_.size != 0 && size_ + bytes.size() > file_.size) {
                discard();
                throw InputError("{} is larger than the {} bytes that it should have; the file has changed, or a proxy "
                                 "answers in its place",
                                 file_.url, file_.size);
            }
            handle_.write(bytes);
            size_ += bytes.size();
            progress_.advance(activity, size_, file_.size);
        });
    }

    const RemoteFile& file_;
    fs::path path_;
    FileHandle handle_;
    const Connection& connection_;
    const Progress& progress_;
    std::uint64_t size_;
};

} // namespace

std::string RemoteFile::name() const {
    return url.substr(url.rfind('/') + 1);
}

void download(const RemoteFile& file, const fs::path& target, const fs::path& lock, const Connection& connection,
              const Progress& progress) {
    if (fs::exists(target)) {
        return;
    }
    fs::create_directories(target.parent_path());
    fs::create_directories(lock.parent_path());
    const FileHandle turn(lock, O_RDWR | O_CREAT);
    wait_for_lock(turn, file, progress);
    if (fs::exists(target)) {
        return;
    }

    const fs::path aside = target.string() + ".incomplete";
    PartialFile partial(file, aside, connection, progress);
    if (file.checksum.empty()) {
        // Without a checksum, an earlier partial download might belong to another file.
        partial.discard();
    }
    const bool resumed = !partial.empty();
    partial.complete();
    auto defect = partial.defect();
    if (!defect.empty() && resumed) {
        partial.discard();
        partial.complete();
        defect = partial.defect();
    }
    if (!defect.empty()) {
        fs::remove(aside);
        throw InputError("the download of {} is damaged and was removed: {}. Try again", file.url, defect);
    }
    fs::rename(aside, target);
}

} // namespace eigenscope::hub
