#include "core/hub/http.hpp"

#include "core/base/strings.hpp"

#include <curl/curl.h>

#include <array>
#include <exception>
#include <memory>

namespace eigenscope::hub {

namespace {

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
        if (!connection.token.empty() && origin_of(url) == origin_of(connection.token_origin)) {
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

} // namespace

std::string Response::header(const std::string& name) const {
    const auto found = headers.find(name);
    return found != headers.end() ? found->second : "";
}

Response http_head(const std::string& url, const Connection& connection, const std::stop_token& stop) {
    Transfer transfer(url, connection, stop);
    transfer.set(CURLOPT_NOBODY, 1L);
    transfer.set(CURLOPT_TIMEOUT, connection.timeout);
    return transfer.perform({});
}

Response http_get(const std::string& url, std::uint64_t offset, const Connection& connection,
                  const std::stop_token& stop, const BodySink& sink) {
    Transfer transfer(url, connection, stop);
    if (offset > 0) {
        transfer.set(CURLOPT_RANGE, fmt::format("{}-", offset).c_str());
    }
    return transfer.perform(sink);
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
