#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace eigenscope::store {

/// Describes a workspace that is a copy of one elsewhere, kept up to date by `eigenscope mirror` or by a launch over
/// SSH. Its runs are only read.
struct Mirror {
    /// The original workspace's location, in rsync's syntax.
    std::string source;
    /// When the last complete copy began, in seconds since 1970; 0 until a copy has completed.
    std::int64_t copied_at = 0;
    /// Why the latest attempt to copy failed, if it did.
    std::string error;
    /// Set if the runs were launched from this copy. Commands that control the runs then go to this host.
    std::string host;
    /// How many seconds the source's clock was ahead of this machine's, where that is known.
    std::int64_t clock_lead = 0;

    /// The time of the last complete copy, by the source's clock.
    std::chrono::system_clock::time_point time() const {
        return std::chrono::system_clock::time_point(std::chrono::seconds(copied_at + clock_lead));
    }
    std::chrono::duration<double> age() const;
    std::string folder_on_host() const { return source.substr(source.find(':') + 1); }
    /// A status line such as "Read-only copy of HOST:PATH, as of 40 s ago".
    std::string text() const;
    /// Whether the last complete copy is too old, or the latest attempt failed.
    bool is_stale() const;

    bool operator==(const Mirror&) const = default;
};

/// Returns nothing if the workspace is not a copy.
std::optional<Mirror> read_mirror(const std::filesystem::path& workspace);
/// Whether the workspace is a copy whose runs were launched from it over SSH.
bool is_copy_of_host(const std::filesystem::path& workspace);
void write_mirror(const std::filesystem::path& workspace, const Mirror& mirror);

/// Throws InputError if the workspace is a copy. Must be called before any change to its runs or studies.
void refuse_mirror(const std::filesystem::path& workspace);

} // namespace eigenscope::store
