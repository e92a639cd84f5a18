#pragma once

#include "core/hub/http.hpp"
#include "core/hub/settings.hpp"

#include <optional>

namespace eigenscope::hub {

/// One revision of a model on the hub, and its place in the standard cache.
class Repository {
public:
    /// Settles the commit: by the hub, or by the cache when the hub is out of reach. Throws InputError if neither
    /// knows.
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
    /// The file's headers, or nothing after setting `unavailable_`.
    std::optional<Response> describe(std::string url);
    /// False, after setting `unavailable_`, if the cache cannot be written.
    bool store(const std::string& name, const Response& description);
    void download_file(const std::string& name, const Response& description);

    std::string id_;
    Settings settings_;
    const Progress& progress_;
    std::filesystem::path folder_;
    std::string commit_;
    /// Why the hub is not asked, and the fix; empty while it answers.
    std::string unavailable_;
};

} // namespace eigenscope::hub
