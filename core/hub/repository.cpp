#include "core/hub/repository.hpp"

#include "core/base/audience.hpp"
#include "core/base/files.hpp"
#include "core/base/strings.hpp"

#include <algorithm>

namespace eigenscope::hub {

namespace fs = std::filesystem;

namespace {

/// Commits and ETags become parts of paths, so only hexadecimal text is accepted.
bool is_hexadecimal(std::string_view text) {
    return !text.empty() && text.size() <= 128 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_commit(std::string_view text) {
    return text.size() == 40 && is_hexadecimal(text);
}

std::string etag_of(const Response& response) {
    auto etag = response.header(response.headers.contains("x-linked-etag") ? "x-linked-etag" : "etag");
    if (etag.starts_with("W/")) {
        etag.erase(0, 2);
    }
    std::erase(etag, '"');
    return etag;
}

std::uint64_t size_of(const Response& response) {
    auto size = parse_integer(response.header("x-linked-size"));
    if (!size && response.location.empty()) {
        size = parse_integer(response.header("content-length"));
    }
    return std::max<std::int64_t>(size.value_or(0), 0);
}

std::string refusal_text(const Response& response, const std::string& endpoint) {
    const auto code = response.header("x-error-code");
    if (code == "GatedRepo") {
        return fmt::format("it is gated, and {} answered {}. Accept its terms there, and set HF_TOKEN", endpoint,
                           response.text());
    }
    if (code == "RevisionNotFound") {
        return fmt::format("{} has no such revision of it", endpoint);
    }
    if (response.transient()) {
        return fmt::format("{} answered {}. Try again later", endpoint, response.text());
    }
    return fmt::format("there is no such folder, and {} offers no such model: it answered {}. Check the spelling, or "
                       "set HF_TOKEN to a valid token for a private model",
                       endpoint, response.text());
}

std::string read_only_text(const fs::path& cache) {
    return fmt::format("{} cannot be written to. Set HF_HUB_CACHE to a folder of your own", cache.string());
}

bool lacks_the_file(const Response& response) {
    return response.status == 404 && response.header("x-error-code") == "EntryNotFound";
}

/// Runs `write`. Returns false if the cache is another user's or is mounted read-only, as on clusters.
bool if_writable(const std::function<void()>& write) {
    try {
        write();
        return true;
    } catch (const std::system_error& error) {
        for (const auto cause :
             {std::errc::permission_denied, std::errc::read_only_file_system, std::errc::operation_not_permitted}) {
            if (error.code() == cause) {
                return false;
            }
        }
        throw;
    }
}

} // namespace

Repository::Repository(std::string id, const std::string& revision, Settings settings, const Progress& progress)
    : id_(std::move(id)), settings_(std::move(settings)), progress_(progress),
      folder_(settings_.cache / ("models--" + join(split(id_, '/'), "--"))) {
    if (settings_.offline) {
        unavailable_ = "HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE forbids downloads. Unset it, or give a model folder";
    }
    if (is_commit(revision)) {
        commit_ = revision;
    } else {
        settle_commit(revision);
    }
}

void Repository::settle_commit(const std::string& revision) {
    const auto reference = folder_ / "refs" / revision;
    const auto cached = fs::is_regular_file(reference) ? std::string(trimmed(read_file(reference))) : "";
    // A long wait is not worth it just to learn whether a cached copy is the latest.
    constexpr long brief_wait = 10;
    const auto patience = settings_.connection.patience;
    settings_.connection.patience = is_commit(cached) ? std::min(patience, brief_wait) : patience;
    const auto description = describe(url_of(revision, "config.json"));
    settings_.connection.patience = patience;
    if (description) {
        commit_ = description->header("x-repo-commit");
        if (description->status == 404 && !lacks_the_file(*description)) {
            unavailable_ = refusal_text(*description, settings_.endpoint);
        } else if (!is_commit(commit_)) {
            unavailable_ = fmt::format("{} does not answer as a model hub does. Check HF_ENDPOINT and any proxy",
                                       settings_.endpoint);
        } else if (lacks_the_file(*description) || store("config.json", *description)) {
            if (commit_ == cached || if_writable([&] { write_public_file(reference, commit_); }) ||
                !is_commit(cached)) {
                return;
            }
            unavailable_ = read_only_text(settings_.cache);
        }
    }
    if (!is_commit(cached)) {
        throw InputError("cannot get the model '{}', which is not in the cache: {}", id_, unavailable_);
    }
    if (!settings_.offline) {
        progress_.note(fmt::format("Using the cached copy of {}, as {}.", id_, unavailable_));
    }
    commit_ = cached;
}

std::string Repository::url_of(const std::string& revision, const std::string& name) const {
    auto parts = split(name, '/');
    std::ranges::transform(parts, parts.begin(), percent_encoded);
    return fmt::format("{}/{}/resolve/{}/{}", settings_.endpoint, id_, percent_encoded(revision), join(parts, "/"));
}

std::optional<Response> Repository::describe(std::string url) {
    if (!unavailable_.empty()) {
        return std::nullopt;
    }
    const auto head = [&] {
        auto connection = settings_.connection;
        connection.timeout = settings_.metadata_timeout;
        auto response = http_head(url, connection, progress_);
        if (response.token_refused) {
            settings_.connection.token.clear();
        }
        return response;
    };
    try {
        auto response = head();
        // A renamed model redirects within the hub. A redirect to a file server already carries the file's metadata.
        for (int hop = 0; hop < max_redirects && !response.location.empty() && etag_of(response).empty(); ++hop) {
            url = response.location;
            response = head();
        }
        if (response.status < 400 || response.status == 404) {
            return response;
        }
        unavailable_ = refusal_text(response, settings_.endpoint);
    } catch (const NetworkError& error) {
        unavailable_ = fmt::format("{} cannot be reached ({}). Check the connection, or give a model folder",
                                   settings_.endpoint, error.what());
    }
    return std::nullopt;
}

bool Repository::fetch(const std::string& name) {
    const auto known_absent = folder_ / ".no_exist" / commit_ / name;
    if (fs::exists(snapshot() / name)) {
        return true;
    }
    if (fs::exists(known_absent)) {
        return false;
    }
    const auto description = describe(url_of(commit_, name));
    if (!description) {
        return false;
    }
    if (description->status != 404) {
        if (store(name, *description)) {
            return true;
        }
        progress_.note(fmt::format("Going on without {} of {}, as {}.", name, id_, unavailable_));
    } else if (lacks_the_file(*description)) {
        // A mirror's 404 without an error code may be temporary, so it is not recorded.
        if_writable([&] { write_public_file(known_absent, ""); });
    }
    return false;
}

bool Repository::store(const std::string& name, const Response& description) {
    if (fs::exists(snapshot() / name) || if_writable([&] { download_file(name, description); })) {
        return true;
    }
    unavailable_ = read_only_text(settings_.cache);
    return false;
}

void Repository::download_file(const std::string& name, const Response& description) {
    const auto link = snapshot() / name;
    const auto etag = etag_of(description);
    if (!is_hexadecimal(etag)) {
        throw InputError("{} names no checksum for {} of '{}'. Check HF_ENDPOINT and any proxy", settings_.endpoint,
                         name, id_);
    }
    const bool verifiable = etag.size() == 40 || etag.size() == 64;
    const auto blob = folder_ / "blobs" / etag;
    download({.url = url_of(commit_, name), .size = size_of(description), .checksum = verifiable ? etag : ""}, blob,
             settings_.cache / ".locks" / folder_.filename() / (etag + ".lock"), settings_.connection, progress_);

    fs::create_directories(link.parent_path());
    std::error_code failure;
    fs::create_symlink(blob.lexically_relative(link.parent_path()), link, failure);
    if (!fs::exists(link)) {
        // The file system has no symbolic links, or a dangling link is in the way.
        replace_file(link,
                     [&](const fs::path& aside) { fs::copy_file(blob, aside, fs::copy_options::overwrite_existing); });
    }
}

void Repository::fail_for_lack_of(std::string_view what) const {
    if (unavailable_.empty()) {
        throw InputError("the model '{}' has no {} on the hub", id_, what);
    }
    throw InputError("the cache holds no {} of the model '{}': {}", what, id_, unavailable_);
}

} // namespace eigenscope::hub
