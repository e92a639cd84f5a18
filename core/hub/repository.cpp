#include "core/hub/repository.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"

namespace eigenscope::hub {

namespace fs = std::filesystem;

namespace {

/// Commits and ETags become paths, so nothing else may pass.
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
        return fmt::format("it is gated. Accept its terms at {}, and set HF_TOKEN", endpoint);
    }
    if (code == "RevisionNotFound") {
        return fmt::format("{} has no such revision of it", endpoint);
    }
    if (code == "EntryNotFound") {
        return "it has no config.json, so it is not a transformers checkpoint";
    }
    if (response.transient()) {
        return fmt::format("{} answered {}. Try again later", endpoint, response.status);
    }
    return fmt::format("there is no such folder, and {} offers no such model (it answered {}). Check the spelling, or "
                       "set HF_TOKEN for a private model",
                       endpoint, response.status);
}

} // namespace

Repository::Repository(std::string id, const std::string& revision, const Settings& settings, const Progress& progress)
    : id_(std::move(id)), settings_(settings), progress_(progress),
      folder_(settings.cache / ("models--" + join(split(id_, '/'), "--"))) {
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
    if (const auto description = describe(url_of(revision, "config.json"))) {
        commit_ = description->header("x-repo-commit");
        if (description->status == 404) {
            unavailable_ = refusal_text(*description, settings_.endpoint);
        } else if (!is_commit(commit_)) {
            unavailable_ = fmt::format("{} does not answer as a model hub does. Check HF_ENDPOINT and any proxy",
                                       settings_.endpoint);
        } else {
            store("config.json", *description);
            if (commit_ != cached) {
                write_file(reference, commit_);
            }
            return;
        }
    }
    if (!is_commit(cached)) {
        throw InputError("cannot get the model '{}', which is not in the cache: {}", id_, unavailable_);
    }
    if (!settings_.offline) {
        progress_.note(fmt::format("Using the cached copy of {}, as the hub did not offer it.", id_));
    }
    commit_ = cached;
}

std::string Repository::url_of(const std::string& revision, const std::string& name) const {
    return fmt::format("{}/{}/resolve/{}/{}", settings_.endpoint, id_, percent_encoded(revision),
                       percent_encoded(name));
}

std::optional<Response> Repository::describe(std::string url) {
    if (!unavailable_.empty()) {
        return std::nullopt;
    }
    auto connection = settings_.connection;
    connection.timeout = settings_.metadata_timeout;
    try {
        auto response = http_head(url, connection, progress_.stop);
        // A renamed model redirects within the hub. A redirect to a file server already carries the description.
        for (int hop = 0; hop < max_redirects && !response.location.empty() && etag_of(response).empty(); ++hop) {
            url = response.location;
            response = http_head(url, connection, progress_.stop);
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
        store(name, *description);
        return true;
    }
    // A mirror's bare 404 may be passing, and the marker would outlive it.
    if (description->header("x-error-code") == "EntryNotFound") {
        write_file(known_absent, "");
    }
    return false;
}

void Repository::store(const std::string& name, const Response& description) {
    const auto link = snapshot() / name;
    if (fs::exists(link)) {
        return;
    }
    const auto etag = etag_of(description);
    if (!is_hexadecimal(etag)) {
        throw InputError("{} names no checksum for {} of '{}'. Check HF_ENDPOINT and any proxy", settings_.endpoint,
                         name, id_);
    }
    const bool verifiable = etag.size() == 40 || etag.size() == 64;
    const auto blob = folder_ / "blobs" / etag;
    download({.url = url_of(commit_, name), .size = size_of(description), .checksum = verifiable ? etag : ""}, blob,
             settings_.cache / ".locks" / folder_.filename() / (etag + ".lock"), settings_.connection, progress_);

    fs::create_directories(snapshot());
    std::error_code failure;
    fs::create_symlink(fs::path("../../blobs") / etag, link, failure);
    if (!fs::exists(link)) {
        // The file system has no links, or a dead one is in the way.
        replace_file(link, [&](const fs::path& aside) { fs::copy_file(blob, aside); });
    }
}

void Repository::fail_for_lack_of(std::string_view what) const {
    if (unavailable_.empty()) {
        throw InputError("the model '{}' has no {} on the hub", id_, what);
    }
    throw InputError("the cache holds no {} of the model '{}': {}", what, id_, unavailable_);
}

} // namespace eigenscope::hub
