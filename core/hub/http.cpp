#include "core/hub/http.hpp"

#include "core/base/strings.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <exception>
#include <memory>
#include <thread>

namespace eigenscope::hub {

namespace {

bool gets_token(const std::string& url, const Connection& connection) {
    return !connection.token.empty() && origin_of(url) == origin_of(connection.token_origin);
}

class Transfer {
public:
    Transfer(const std::string& url, const Connection& connection, std::stop_token stop) : stop_(std::move(stop)) {
        static const auto initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
        handle_.reset(curl_easy_init());
        if (initialised != CURLE_OK || !handle_) {
            throw std::runtime_error("libcurl cannot start");
        }
        set(CURLOPT_URL, url.c_str());
        set(CURLOPT_PROTOCOLS_STR, "http,https");
        set(CURLOPT_USERAGENT, "eigenscope");
        set(CURLOPT_ACCEPT_ENCODING, "identity");
        set(CURLOPT_NOSIGNAL, 1L);
        set(CURLOPT_CONNECTTIMEOUT, connection.timeout);
        set(CURLOPT_LOW_SPEED_LIMIT, 1L);
        set(CURLOPT_LOW_SPEED_TIME, connection.timeout);
        set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
        set(CURLOPT_ERRORBUFFER, error_.data());
        set(CURLOPT_HEADERFUNCTION, &Transfer::on_header);
        set(CURLOPT_HEADERDATA, this);
        set(CURLOPT_WRITEFUNCTION, &Transfer::on_body);
        set(CURLOPT_WRITEDATA, this);
        set(CURLOPT_XFERINFOFUNCTION, &Transfer::on_tick);
        set(CURLOPT_XFERINFODATA, this);
        set(CURLOPT_NOPROGRESS, 0L);
        if (!connection.certificates.empty()) {
            set(std::filesystem::is_directory(connection.certificates) ? CURLOPT_CAPATH : CURLOPT_CAINFO,
                connection.certificates.c_str());
        }
        if (gets_token(url, connection)) {
            set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
            set(CURLOPT_XOAUTH2_BEARER, connection.token.c_str());
        }
    }

    template <typename Value>
    void set(CURLoption option, Value value) {
        curl_easy_setopt(handle_.get(), option, value);
    }

    Response perform(BodySink sink) {
        sink_ = std::move(sink);
        const auto code = curl_easy_perform(handle_.get());
        if (sink_failure_) {
            std::rethrow_exception(sink_failure_);
        }
        throw_if_cancelled(stop_);
        if (code != CURLE_OK) {
            throw NetworkError(error_[0] != '\0' ? error_.data() : curl_easy_strerror(code));
        }
        const char* location = nullptr;
        curl_easy_getinfo(handle_.get(), CURLINFO_REDIRECT_URL, &location);
        response_.location = location != nullptr ? location : "";
        curl_off_t retry_after = 0;
        curl_easy_getinfo(handle_.get(), CURLINFO_RETRY_AFTER, &retry_after);
        response_.retry_after = retry_after;
        // The hub also states the wait in its RateLimit header, as in "resolvers";r=0;t=55.
        if (const auto limit = response_.header("ratelimit"); retry_after == 0 && response_.status == 429) {
            for (const auto& part : split(limit, ';')) {
                const auto seconds = trimmed(part).starts_with("t=") ? parse_integer(trimmed(part).substr(2)) : 0;
                response_.retry_after = std::max(response_.retry_after, seconds.value_or(0));
            }
        }
        return response_;
    }

private:
    static std::size_t on_header(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
        auto& transfer = *static_cast<Transfer*>(self);
        const std::string_view line(bytes, count);
        if (const auto colon = line.find(':'); colon != std::string_view::npos) {
            transfer.response_.headers[ascii_lower(line.substr(0, colon))] = trimmed(line.substr(colon + 1));
        }
        curl_easy_getinfo(transfer.handle_.get(), CURLINFO_RESPONSE_CODE, &transfer.response_.status);
        return count;
    }

    static std::size_t on_body(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
        auto& transfer = *static_cast<Transfer*>(self);
        try {
            if (transfer.sink_ && transfer.response_.succeeded()) {
                transfer.sink_(transfer.response_, {bytes, count});
            }
            return count;
        } catch (...) {
            // An exception must not unwind through libcurl's C frames.
            transfer.sink_failure_ = std::current_exception();
            return CURL_WRITEFUNC_ERROR;
        }
    }

    static int on_tick(void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
        return static_cast<Transfer*>(self)->stop_.stop_requested() ? 1 : 0;
    }

    std::stop_token stop_;
    std::array<char, CURL_ERROR_SIZE> error_{};
    Response response_;
    BodySink sink_;
    std::exception_ptr sink_failure_;
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{nullptr, curl_easy_cleanup};
};

std::string owned_by_curl(char* text) {
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
    return text != nullptr ? text : "";
}

using Request = std::function<Response(const Connection&)>;

Response after_any_waits(const Request& request, const Connection& connection, const Progress& progress) {
    constexpr int most_waits = 4;
    constexpr int ticks_a_second = 10;
    auto response = request(connection);
    long patience = connection.patience;
    for (int waits = 0;
         waits < most_waits && (response.status == 429 || (response.status == 503 && response.retry_after > 0));
         ++waits) {
        const long seconds = response.retry_after > 0 ? response.retry_after : 1L << waits;
        if (seconds > patience) {
            break;
        }
        patience -= seconds;
        progress.note(fmt::format("The server limits requests, so the next one waits {}.", duration_text(seconds)));
        for (long tick = 0; tick < seconds * ticks_a_second; ++tick) {
            progress.advance("Waiting for the server", 0, 0);
            std::this_thread::sleep_for(std::chrono::milliseconds(1000 / ticks_a_second));
        }
        response = request(connection);
    }
    return response;
}

/// The hub answers 401 to an expired token even for public files.
Response with_or_without_token(const std::string& url, const Request& request, Connection connection,
                               const Progress& progress) {
    auto with_token = after_any_waits(request, connection, progress);
    if (with_token.status != 401 || !gets_token(url, connection)) {
        return with_token;
    }
    connection.token.clear();
    auto without = after_any_waits(request, connection, progress);
    if (without.status == 401 || without.status == 403) {
        return with_token;
    }
    progress.note(fmt::format("Going on without your token, to which the hub answered {}. To renew it, set HF_TOKEN or "
                              "run `hf auth login`.",
                              with_token.text()));
    without.token_refused = true;
    return without;
}

} // namespace

std::string Response::text() const {
    constexpr std::size_t longest_message = 300;
    auto message = header("x-error-message").substr(0, longest_message);
    std::erase_if(message, [](char byte) { return byte < ' ' || byte > '~'; });
    return fmt::format("{}{}{}", status, message.empty() ? "" : " (" + message + ")",
                       retry_after > 0 ? " and asks for a wait of " + duration_text(retry_after) : "");
}

std::string Response::header(const std::string& name) const {
    const auto found = headers.find(name);
    return found != headers.end() ? found->second : "";
}

Response http_head(const std::string& url, const Connection& connection, const Progress& progress) {
    const auto request = [&](const Connection& used) {
        Transfer transfer(url, used, progress.stop);
        transfer.set(CURLOPT_NOBODY, 1L);
        transfer.set(CURLOPT_TIMEOUT, used.timeout);
        return transfer.perform({});
    };
    return with_or_without_token(url, request, connection, progress);
}

Response http_get(const std::string& url, std::uint64_t offset, const Connection& connection, const Progress& progress,
                  const BodySink& sink) {
    const auto request = [&](const Connection& used) {
        Transfer transfer(url, used, progress.stop);
        if (offset > 0) {
            transfer.set(CURLOPT_RANGE, fmt::format("{}-", offset).c_str());
        }
        return transfer.perform(sink);
    };
    return with_or_without_token(url, request, connection, progress);
}

std::string origin_of(const std::string& url) {
    const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
    if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) {
        return {};
    }
    const auto part = [&](CURLUPart which) {
        char* text = nullptr;
        curl_url_get(parsed.get(), which, &text, CURLU_DEFAULT_PORT);
        return ascii_lower(owned_by_curl(text));
    };
    return fmt::format("{}://{}:{}", part(CURLUPART_SCHEME), part(CURLUPART_HOST), part(CURLUPART_PORT));
}

std::string percent_encoded(std::string_view text) {
    return owned_by_curl(curl_easy_escape(nullptr, std::string(text).c_str(), 0));
}

} // namespace eigenscope::hub
