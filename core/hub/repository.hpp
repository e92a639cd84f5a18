#pragma once

#include "core/hub/http.hpp"
#include "core/hub/settings.hpp"

#include <optional>

namespace eigenscope::hub {

/// One revision of a model on the hub, and its place in the standard cache.
class Repository {
public:
    /// Resolves the revision to a commit through the hub, or through the cache if the hub is unreachable. Throws
    /// InputError if neither knows the revision.
    Repository(std::string id, const std::string& revision, Settings settings, const Progress& progress);

    /// Whether the snapshot holds the file, after downloading it if need be.
    bool fetch(const std::string& name);

    /// Throws InputError, saying why `what` is not there.
    [[noreturn]] void fail_for_lack_of(std::string_view what) const;

    const std::string& commit() const { return commit_; }
    std::filesystem::path snapshot() const { return folder_ / "snapshots" / commit_; }

private:
    void settle_commit(const std::string& revision);
    std::string url_of(const std::string& revision, const std::string& name) const;
    /// Returns the file's headers. On failure it sets `unavailable_` and returns nothing.
    std::optional<Response> describe(std::string url);
    /// Sets `unavailable_` and returns false if the cache cannot be written.
    bool store(const std::string& name, const Response& description);
    void download_file(const std::string& name, const Response& description);

    std::string id_;
    Settings settings_;
    const Progress& progress_;
    std::filesystem::path folder_;
    std::string commit_;
    /// Why the hub is unavailable, and how to fix that; empty while the hub answers.
    std::string unavailable_;
};

} // namespace eigenscope::hub
