#include "core/base/files.hpp"
#include "core/hub/download.hpp"
#include "core/hub/sha256.hpp"
#include "tests/hub/loopback_server.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

#include <future>

namespace eigenscope::hub {
namespace {

using namespace test;
using testing::HasSubstr;

TEST(Checksum, MatchesThePublishedVectors) {
    // FIPS 180-2's examples, and git's id of the empty file.
    const ScratchFolder folder;
    EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    EXPECT_EQ(sha256_of_file(folder.write("a", std::string(1'000'000, 'a'))),
              "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
    EXPECT_EQ(git_blob_id(folder.write("empty", "")), "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391");
    EXPECT_THAT(input_error_of([&] { sha256_of_file(folder / "absent"); }), HasSubstr("absent"));
}

class Download : public testing::Test {
protected:
    Download() {
        for (int number = 0; content.size() < 300'000; ++number) {
            content += std::to_string(number);
        }
    }

    void fetch(const LoopbackServer& server, const Progress& progress = {}) const {
        download({.url = server.url() + "/file", .size = content.size(), .checksum = sha256(content)}, target,
                 folder / "lock", {}, progress);
    }

    LoopbackServer good_server() const {
        return LoopbackServer([this](const auto& request) { return file_reply(request, content); });
    }

    ScratchFolder folder;
    std::filesystem::path target = folder / "file";
    std::string content;
};

TEST_F(Download, ResumesWhereTheConnectionDropped) {
    const LoopbackServer server([&](const auto& request) {
        auto reply = file_reply(request, content);
        reply.cut_after = 70'000;
        return reply;
    });
    fetch(server);
    EXPECT_EQ(read_file(target), content);
    ASSERT_EQ(server.requests().size(), 5U);
    EXPECT_EQ(server.requests()[4].range, "bytes=280000-");
}

TEST_F(Download, ContinuesAfterBeingCancelled) {
    const auto server = good_server();
    std::stop_source source;
    const Progress stopping{.on_advance = [&](auto, auto, auto) { source.request_stop(); }, .stop = source.get_token()};
    EXPECT_THROW(fetch(server, stopping), Cancelled);
    EXPECT_FALSE(exists(target));
    const auto arrived = file_size(folder / "file.incomplete");

    std::uint64_t last_done = 0;
    fetch(server, {.on_advance = [&](auto, auto done, auto) { last_done = done; }});
    EXPECT_EQ(server.requests().back().range, fmt::format("bytes={}-", arrived));
    EXPECT_EQ(last_done, content.size());
    EXPECT_EQ(read_file(target), content);
}

TEST_F(Download, StartsAgainIfTheServerIgnoresTheRange) {
    folder.write("file.incomplete", content.substr(0, 1000));
    const LoopbackServer server([&](const auto&) { return HttpReply{.body = content}; });
    fetch(server);
    EXPECT_EQ(read_file(target), content);
    EXPECT_EQ(server.requests().size(), 1U);
}

TEST_F(Download, StartsAgainIfTheEarlierPartWasDamaged) {
    folder.write("file.incomplete", "damaged");
    fetch(good_server());
    EXPECT_EQ(read_file(target), content);
}

TEST_F(Download, KeepsNothingThatFailsItsChecks) {
    const auto error_for = [&](const std::string& served) {
        const LoopbackServer server([&](const auto&) { return HttpReply{.body = served}; });
        auto message = input_error_of([&] { fetch(server); });
        EXPECT_FALSE(exists(target));
        return message;
    };
    EXPECT_THAT(error_for("x" + content.substr(1)), HasSubstr("its checksum is"));
    EXPECT_THAT(error_for("<html>"), HasSubstr("it has 6 bytes"));
    EXPECT_THAT(error_for(content + "x"), HasSubstr("is larger than"));
}

TEST_F(Download, RetriesOnlyWhatMayPass) {
    int failures_left = 1;
    const LoopbackServer busy([&](const auto& request) {
        return failures_left-- > 0 ? HttpReply{.status = 503, .body = "busy"} : file_reply(request, content);
    });
    const LoopbackServer gone([](const auto&) { return HttpReply{.status = 404}; });
    const LoopbackServer looping(
        [](const auto&) { return HttpReply{.status = 302, .headers = {{"Location", "/file"}}}; });
    EXPECT_THAT(input_error_of([&] { fetch(gone); }), HasSubstr("answered 404"));
    EXPECT_EQ(gone.requests().size(), 1U);
    EXPECT_THAT(input_error_of([&] { fetch(looping); }), HasSubstr("redirects in a loop"));
    fetch(busy);
    EXPECT_EQ(read_file(target), content);
}

TEST_F(Download, TwoAtOnceFetchTheFileOnce) {
    const auto server = good_server();
    auto other = std::async(std::launch::async, [&] { fetch(server); });
    fetch(server);
    other.get();
    EXPECT_EQ(read_file(target), content);
    EXPECT_EQ(server.requests().size(), 1U);
}

} // namespace
} // namespace eigenscope::hub
