#include "core/base/files.hpp"
#include "core/hub/model.hpp"
#include "core/hub/sha256.hpp"
#include "tests/hub/loopback_server.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>
#include <sys/fsuid.h>
#include <unistd.h>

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
        const auto last = request.path.substr(request.path.rfind('/') + 1);
        const auto name = request.path.find("/0_Transformer/") != std::string::npos ? "0_Transformer/" + last : last;
        if (auto reply = gate ? gate(request) : std::nullopt) {
            return *reply;
        }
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
    /// If set, it may answer a request instead of the hub.
    std::function<std::optional<HttpReply>(const HttpRequest&)> gate;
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

TEST_F(Hub, GoesOnWithoutAnExpiredToken) {
    const HttpReply expired{.status = 401, .headers = {{"X-Error-Message", "User Access Token \"laptop\" is expired"}}};
    gate = [&](const HttpRequest& request) {
        return request.authorization.empty() ? std::nullopt : std::optional(expired);
    };
    EXPECT_EQ(read_file(resolve(Need::weights).folder / "model.safetensors"), "new");
    EXPECT_THAT(notes, ElementsAre(HasSubstr("401 (User Access Token \"laptop\" is expired)")));
    EXPECT_EQ(std::ranges::count(server.requests(), "Bearer secret", &HttpRequest::authorization), 1);

    download({.url = server.url() + "/datasets/merges.txt"}, folder / "data", folder / "lock", settings.connection);
    EXPECT_EQ(read_file(folder / "data"), "a b");

    refusal = {.status = 401, .headers = {{"X-Error-Message", "Invalid username or password."}}};
    EXPECT_THAT(error_of(Need::config, "owner/private"), HasSubstr("is expired"));
}

TEST_F(Hub, WaitsAsLongAsItIsAskedTo) {
    std::map<std::string, std::chrono::steady_clock::time_point> refused_at;
    std::size_t early = 0;
    gate = [&](const HttpRequest& request) -> std::optional<HttpReply> {
        const auto now = std::chrono::steady_clock::now();
        if (const auto [entry, first] = refused_at.try_emplace(request.method, now); !first) {
            early += now < entry->second + std::chrono::seconds(1) ? 1 : 0;
            return std::nullopt;
        }
        return request.method == "HEAD" ? HttpReply{.status = 429, .headers = {{"Retry-After", "1"}}}
                                        : HttpReply{.status = 429, .headers = {{"RateLimit", "\"resolvers\";r=0;t=1"}}};
    };
    EXPECT_EQ(read_file(resolve(Need::config).folder / "config.json"), "{}");
    EXPECT_EQ(early, 0U);
    EXPECT_THAT(notes, ElementsAre(HasSubstr("waits 1 s"), HasSubstr("waits 1 s")));
}

TEST_F(Hub, DoesNotSitOutALongWait) {
    const auto cached = resolve(Need::config).folder;
    refusal = {.status = 429, .headers = {{"Retry-After", "60"}, {"X-Error-Message", "Too many requests"}}};
    const auto requests = server.requests().size();
    EXPECT_EQ(resolve(Need::config).folder, cached);
    refusal->headers["Retry-After"] = "3600";
    EXPECT_THAT(error_of(Need::config, "owner/other"), HasSubstr("429 (Too many requests) and asks for a wait of 1 h"));
    EXPECT_THAT(
        input_error_of([&] { download({.url = server.url() + "/file"}, folder / "data", folder / "lock", {}); }),
        HasSubstr("Try again later"));
    EXPECT_EQ(server.requests().size(), requests + 3);
}

/// Makes everything in a folder read-only, even for this thread when it runs as root.
class ReadOnly {
public:
    explicit ReadOnly(std::filesystem::path folder) : folder_(std::move(folder)) {
        permit(static_cast<std::filesystem::perms>(0555));
        ::setfsuid(nobody);
    }
    ReadOnly(const ReadOnly&) = delete;
    ReadOnly& operator=(const ReadOnly&) = delete;

    ~ReadOnly() {
        ::setfsuid(::geteuid());
        permit(static_cast<std::filesystem::perms>(0755));
    }

private:
    static constexpr uid_t nobody = 65534;

    void permit(std::filesystem::perms rights) const noexcept {
        std::error_code ignored;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_, ignored)) {
            permissions(entry.path(), rights, ignored);
        }
        permissions(folder_, rights, ignored);
    }

    std::filesystem::path folder_;
};

TEST_F(Hub, AReadOnlyCacheServesWhatItHolds) {
    files.erase("model.safetensors");
    const auto cached = resolve(Need::weights).folder;
    // Imitates a cache filled by another client, which asked for other files.
    remove_all(settings.cache / "models--owner--tiny/.no_exist");
    permissions(folder.path(), static_cast<std::filesystem::perms>(0755));
    const ReadOnly shared(settings.cache);
    EXPECT_EQ(resolve(Need::weights).folder, cached);
    EXPECT_THAT(notes, testing::IsEmpty());

    files["model.safetensors"] = "converted since";
    EXPECT_THAT(weight_files(resolve(Need::weights).folder), ElementsAre(cached / "pytorch_model.bin"));
    EXPECT_THAT(notes, ElementsAre(HasSubstr("without model.safetensors")));
    commit = std::string(40, 'b');
    EXPECT_EQ(resolve(Need::weights).folder, cached);
    EXPECT_THAT(notes.back(), HasSubstr("cached copy"));
    EXPECT_THAT(error_of(Need::config, "owner/other"), HasSubstr("Set HF_HUB_CACHE"));
}

TEST_F(Hub, FindsTheEncoderOfOlderSentenceTransformers) {
    files = {{"modules.json", R"([{"path": "0_Transformer"}, {"path": "1_Pooling"}])"},
             {"0_Transformer/config.json", R"({"model_type": "bert"})"},
             {"0_Transformer/vocab.txt", "a"},
             {"0_Transformer/sentence_bert_config.json", "{}"},
             {"0_Transformer/pytorch_model.bin", "old"}};
    const auto inner = resolve(Need::weights).folder;
    EXPECT_THAT(names_in(inner),
                UnorderedElementsAre("config.json", "vocab.txt", "sentence_bert_config.json", "pytorch_model.bin"));
    EXPECT_EQ(read_file(inner / "pytorch_model.bin"), "old");
    EXPECT_EQ(resolve(Need::weights, inner.parent_path()).folder, inner);

    commit = std::string(40, 'b');
    files["config.json"] = R"({"__version__": "0.4.1"})";
    EXPECT_EQ(resolve(Need::config).folder.filename(), "0_Transformer");
    commit = std::string(40, 'c');
    files["modules.json"] = R"([{"path": "../outside"}])";
    EXPECT_EQ(resolve(Need::config).folder.filename(), commit);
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
    // Paths are expanded as in huggingface_hub's constants.py, which uses expanduser and expandvars.
    variables.emplace_front("HOME", "/home/me");
    variables.emplace_front("PLACE", "/scratch");
    variables.emplace_front("UNSET", std::nullopt);
    for (const auto& [given, cache] : {std::pair("$PLACE/hf", "/scratch/hf/hub"),
                                       {"${PLACE}d/$UNSET/$/${", "/scratchd/$UNSET/$/${/hub"},
                                       {"~", "/home/me/hub"},
                                       {"~/a$PLACE", "/home/me/a/scratch/hub"}}) {
        EXPECT_EQ(set("HF_HOME", given).cache, cache);
    }
    EXPECT_EQ(set("HF_HUB_CACHE", "$PLACE").cache, "/scratch");
    set("HF_HUB_CACHE", std::nullopt);
    set("HF_HOME", home.path());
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
    // Variables are restored in the reverse of the order in which they were set.
    while (!variables.empty()) {
        variables.pop_front();
    }
}

TEST_F(Hub, JoinsAnAdapterWithItsBaseModel) {
    const auto cache = folder / "user cache";
    ::setenv("XDG_CACHE_HOME", cache.c_str(), 1);
    files["adapter_config.json"] = R"({"peft_type": "LORA", "base_model_name_or_path": "owner/tiny"})";
    files["adapter_model.safetensors"] = "updates";
    gate = [&](const HttpRequest& request) -> std::optional<HttpReply> {
        if (request.path.starts_with("/owner/lora/") == (request.path.find("/adapter_") != std::string::npos)) {
            return std::nullopt;
        }
        return HttpReply{.status = 404, .headers = {{"X-Error-Code", "EntryNotFound"}, {"X-Repo-Commit", commit}}};
    };
    const auto early = resolve(Need::tokenizer, "owner/lora").folder;
    EXPECT_FALSE(exists(early / "model.safetensors"));
    EXPECT_EQ(resolve(Need::weights, "owner/lora").folder, early);
    const auto weights = weight_files(early);
    ASSERT_EQ(weights.size(), 2);
    EXPECT_EQ(read_file(weights[0]), files["model.safetensors"]);
    EXPECT_EQ(read_file(weights[1]), "updates");
    ::unsetenv("XDG_CACHE_HOME");
}

} // namespace
} // namespace eigenscope::hub
