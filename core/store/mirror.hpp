#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace eigenscope::store {

/// The mark of a workspace that is a copy of one elsewhere, kept by `eigenscope mirror` or by a launch over SSH. Its
/// runs are only read.
struct Mirror {
    /// As rsync takes it.
    std::string source;
    /// When the last whole pass began, in seconds since 1970; 0 until one has ended.
    std::int64_t copied_at = 0;
    /// Why the latest pass failed, if it did.
    std::string error;
    /// Set if the runs were launched from this copy, whose orders then go to that host.
    std::string host;
    /// How many seconds the source's clock was ahead of this machine's, where that is known.
    std::int64_t clock_lead = 0;

    /// Of that pass, by the clock that dates the source's files.
    std::chrono::system_clock::time_point time() const {
        return std::chrono::system_clock::time_point(std::chrono::seconds(copied_at + clock_lead));
    }
    std::chrono::duration<double> age() const;
    std::string folder_on_host() const { return source.substr(source.find(':') + 1); }
    /// "Read-only copy of HOST:PATH, as of 40 s ago"
    std::string text() const;
    /// Whether its runs may have changed much since, or the copy is not being kept up.
    bool is_stale() const;

    bool operator==(const Mirror&) const = default;
};

/// Nothing for a workspace that is no copy.
std::optional<Mirror> read_mirror(const std::filesystem::path& workspace);
/// Whether it is a copy whose runs were launched from it, over SSH.
bool is_copy_of_host(const std::filesystem::path& workspace);
void write_mirror(const std::filesystem::path& workspace, const Mirror& mirror);

/// Throws InputError for a copy. Comes before any change to its runs or studies.
void refuse_mirror(const std::filesystem::path& workspace);

} // namespace eigenscope::store
