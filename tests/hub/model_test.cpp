#include "core/base/files.hpp"
#include "core/hub/model.hpp"
#include "core/hub/sha256.hpp"
#include "tests/hub/loopback_server.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

#include <list>

namespace eigenscope::hub {
namespace {

using namespace test;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

std::vector<std::string> names_in(const std::filesystem::path& folder) {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        names.push_back(entry.path().filename());
    }
    return names;
}

/// A hub with the model "owner/tiny", which hands its weights to a file server as the real one does.
class Hub : public testing::Test {
protected:
    HttpReply answer(const HttpRequest& request) {
        const auto name = request.path.substr(request.path.rfind('/') + 1);
        if (refusal) {
            return *refusal;
        }
        if (request.path.starts_with("/tiny/")) {
            return {.status = 307, .headers = {{"Location", "/owner" + request.path}}};
        }
        if (!files.contains(name)) {
            return {.status = 404, .headers = {{"X-Error-Code", "EntryNotFound"}, {"X-Repo-Commit", commit}}};
        }
        if (name.ends_with(".safetensors") || name.ends_with(".bin")) {
            return {.status = 302,
                    .headers = {{"Location", file_server.url() + "/" + name},
                                {"X-Repo-Commit", commit},
                                {"X-Linked-Etag", '"' + sha256(files[name]) + '"'},
                                {"X-Linked-Size", std::to_string(files[name].size())}}};
        }
        const auto etag = "W/\"" + git_blob_id(folder.write("hashed", files[name])) + '"';
        return {.headers = {{"X-Repo-Commit", commit}, {"ETag", etag}}, .body = files[name]};
    }

    ResolvedModel resolve(Need need, const std::string& model = "owner/tiny") {
        return resolve_model(model, need, {.on_note = [this](auto text) { notes.emplace_back(text); }}, settings);
    }

    std::string error_of(Need need, const std::string& model = "owner/tiny") {
        return input_error_of([&] { resolve(need, model); });
    }

    ScratchFolder folder;
    std::string commit = std::string(40, 'a');
    std::map<std::string, std::string> files = {{"config.json", "{}"},        {"tokenizer_config.json", "{ }"},
                                                {"vocab.json", "{  }"},       {"merges.txt", "a b"},
                                                {"model.safetensors", "new"}, {"pytorch_model.bin", "old"}};
    std::optional<HttpReply> refusal;
    std::vector<std::string> notes;
    LoopbackServer file_server{
        [this](const auto& request) { return file_reply(request, files[request.path.substr(1)]); }};
    LoopbackServer server{[this](const auto& request) { return answer(request); }};
    Settings settings{.cache = folder / "cache",
                      .endpoint = server.url(),
                      .connection = {.token = "secret", .token_origin = server.url()}};
};

TEST_F(Hub, FetchesOnlyWhatIsNeeded) {
    const auto snapshot = resolve(Need::config).folder;
    EXPECT_THAT(names_in(snapshot), ElementsAre("config.json"));
    resolve(Need::tokenizer);
    EXPECT_THAT(names_in(snapshot),
                UnorderedElementsAre("config.json", "tokenizer_config.json", "vocab.json", "merges.txt"));
    resolve(Need::weights);
    EXPECT_THAT(weight_files(snapshot), ElementsAre(snapshot / "model.safetensors"));
    EXPECT_FALSE(exists(snapshot / "pytorch_model.bin"));
}

TEST_F(Hub, WritesTheStandardCacheLayout) {
    const auto model = resolve(Need::weights);
    const auto root = settings.cache / "models--owner--tiny";
    EXPECT_EQ(model.revision, commit);
    EXPECT_EQ(model.folder, root / "snapshots" / commit);
    EXPECT_EQ(read_file(root / "refs/main"), commit);
    EXPECT_EQ(read_symlink(model.folder / "model.safetensors"), "../../blobs/" + sha256("new"));
    EXPECT_EQ(read_file(model.folder / "model.safetensors"), "new");
    EXPECT_TRUE(exists(root / ".no_exist" / commit / "tokenizer.json"));
}

TEST_F(Hub, SendsTheTokenToTheHubAndNoOtherServer) {
    resolve(Need::weights, "tiny");
    EXPECT_THAT(server.requests(), Each(Field(&HttpRequest::authorization, "Bearer secret")));
    EXPECT_THAT(file_server.requests(), ElementsAre(Field(&HttpRequest::authorization, "")));
}

TEST_F(Hub, FallsBackToShardsAndToTheOlderFormat) {
    files.erase("model.safetensors");
    EXPECT_EQ(weight_files(resolve(Need::weights).folder).at(0).filename(), "pytorch_model.bin");

    commit = std::string(40, 'b');
    files["model.safetensors.index.json"] = R"({"weight_map": {"x": "2.safetensors", "y": "1.safetensors"}})";
    files["1.safetensors"] = "one";
    EXPECT_THAT(error_of(Need::weights), HasSubstr("no shard 2.safetensors"));
    commit = std::string(40, 'c');
    files["2.safetensors"] = "two";
    const auto snapshot = resolve(Need::weights).folder;
    EXPECT_THAT(weight_files(snapshot), ElementsAre(snapshot / "1.safetensors", snapshot / "2.safetensors"));
}

TEST_F(Hub, MakesNoRequestOfflineOrForACachedCommit) {
    const auto online = resolve(Need::tokenizer);
    const auto requests = server.requests().size();
    EXPECT_EQ(resolve(Need::tokenizer, "owner/tiny@" + commit).folder, online.folder);
    settings.offline = true;
    EXPECT_EQ(resolve(Need::tokenizer).folder, online.folder);
    EXPECT_THAT(error_of(Need::weights), HasSubstr("HF_HUB_OFFLINE"));
    EXPECT_THAT(error_of(Need::config, "owner/other"), HasSubstr("not in the cache"));
    EXPECT_EQ(server.requests().size(), requests);
}

TEST_F(Hub, UsesTheCacheWhenTheHubFails) {
    const auto online = resolve(Need::weights);
    refusal = {.status = 503};
    EXPECT_EQ(resolve(Need::weights).folder, online.folder);
    EXPECT_THAT(notes, ElementsAre(HasSubstr("cached copy")));
    // A malformed reply stands for a broken connection.
    refusal = {.status = 0};
    EXPECT_EQ(resolve(Need::weights).folder, online.folder);
    EXPECT_THAT(error_of(Need::config, "owner/other"), HasSubstr("cannot be reached"));
}

TEST_F(Hub, NamesWhyAModelCannotBeHad) {
    const auto error_when = [&](HttpReply reply) {
        refusal = std::move(reply);
        return error_of(Need::config);
    };
    EXPECT_THAT(error_when({.status = 401}), HasSubstr("Check the spelling"));
    EXPECT_THAT(error_when({.status = 403, .headers = {{"X-Error-Code", "GatedRepo"}}}), HasSubstr("is gated"));
    EXPECT_THAT(error_when({.status = 404, .headers = {{"X-Error-Code", "RevisionNotFound"}}}),
                HasSubstr("no such revision"));
    EXPECT_THAT(error_when({.headers = {{"X-Repo-Commit", "../outside"}}}),
                HasSubstr("does not answer as a model hub"));
    EXPECT_THAT(error_when({.headers = {{"X-Repo-Commit", commit}, {"ETag", "../outside"}}}),
                HasSubstr("names no checksum"));
    EXPECT_THAT(error_when({.headers = {{"X-Repo-Commit", commit}, {"ETag", commit}}, .body = "{}"}),
                HasSubstr("is damaged"));
    EXPECT_THAT(error_of(Need::config, "./no/such/folder"), HasSubstr("neither a folder nor a hub id"));
}

TEST_F(Hub, EncodesARevision) {
    resolve(Need::config, "owner/tiny@refs/pr/3");
    EXPECT_EQ(server.requests().front().path, "/owner/tiny/resolve/refs%2Fpr%2F3/config.json");
}

TEST_F(Hub, TakesAFolderAsItIs) {
    const auto model = resolve(Need::weights, folder.path());
    EXPECT_EQ(model.folder, folder.path());
    EXPECT_EQ(model.revision, "");
    EXPECT_TRUE(server.requests().empty());
    EXPECT_THAT(input_error_of([&] { weight_files(folder.path()); }), HasSubstr("holds no weights"));
    folder.write("model.safetensors.index.json", R"({"weight_map": {"x": "../outside"}})");
    EXPECT_THAT(input_error_of([&] { weight_files(folder.path()); }), HasSubstr("not the name of a file beside it"));
}

TEST(HubSettings, FollowTheVariablesOfHuggingFace) {
    const ScratchFolder home;
    std::list<ScopedVariable> variables;
    const auto set = [&](const char* name, const std::optional<std::string>& value) {
        variables.emplace_front(name, value);
        return settings_from_environment();
    };
    variables.emplace_front("XDG_CACHE_HOME", home.path());
    for (const char* name :
         {"HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH",
          "HF_HUB_DISABLE_IMPLICIT_TOKEN", "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"}) {
        variables.emplace_front(name, std::nullopt);
    }
    EXPECT_EQ(set("HF_ENDPOINT", std::nullopt).endpoint, "https://huggingface.co");
    EXPECT_EQ(set("HF_ENDPOINT", "http://127.0.0.1/").connection.token_origin, "http://127.0.0.1");
    EXPECT_EQ(settings_from_environment().cache, home / "huggingface/hub");
    EXPECT_EQ(set("HF_HOME", home.path()).cache, home / "hub");
    EXPECT_EQ(set("HUGGINGFACE_HUB_CACHE", "/old").cache, "/old");
    EXPECT_EQ(set("HF_HUB_CACHE", "/new").cache, "/new");
    home.write("token", "stored\n");
    EXPECT_EQ(settings_from_environment().connection.token, "stored");
    EXPECT_EQ(set("HF_TOKEN", "given").connection.token, "given");
    EXPECT_EQ(set("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1").connection.token, "");
    EXPECT_FALSE(set("HF_HUB_OFFLINE", "0").offline);
    EXPECT_TRUE(set("HF_HUB_OFFLINE", "Yes").offline);
    EXPECT_EQ(set("HF_HUB_ETAG_TIMEOUT", "1500000000").metadata_timeout, 86400);
    EXPECT_EQ(set("REQUESTS_CA_BUNDLE", "/bundle.pem").connection.certificates, "/bundle.pem");
    // Last set, first restored.
    while (!variables.empty()) {
        variables.pop_front();
    }
}

} // namespace
} // namespace eigenscope::hub
