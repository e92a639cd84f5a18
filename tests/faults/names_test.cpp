#include "core/base/strings.hpp"
#include "core/hub/sha256.hpp"
#include "tests/faults/faults.hpp"
#include "tests/hub/loopback_server.hpp"

#include <unistd.h>

#include <csignal>

namespace eigenscope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// One member of a tar file. No tool would write these names.
std::string tar_member(const std::string& name, const std::string& content, const std::string& link = "") {
    std::string header(512, '\0');
    const auto put = [&](std::size_t offset, const std::string& text) { header.replace(offset, text.size(), text); };
    put(0, name);
    put(100, "0000644");
    put(124, fmt::format("{:011o}", content.size()));
    put(148, link.empty() ? "        0" : "        2" + link);
    put(257, "ustar");
    put(263, "00");
    int sum = 0;
    for (const unsigned char byte : header) {
        sum += byte;
    }
    put(148, fmt::format("{:07o}", sum));
    return header + content + std::string(-content.size() % 512, '\0');
}

class Names : public Faults {
protected:
    /// The programs start three folders down, so that an escaping path or an injected command leaves its file inside
    /// the bench, where the test finds it.
    Names() {
        fs::create_directories(bench / "a/b/c");
        fs::current_path(bench / "a/b/c");
    }
    ~Names() override { fs::current_path(earlier_folder_); }

    /// Finds the files that an escaping path or an injected command would have made, by a marker in their names.
    std::vector<std::string> escapes() const {
        std::vector<std::string> found;
        for (const auto& entry : fs::recursive_directory_iterator(bench.path())) {
            if (entry.path().filename().string().starts_with("escaped")) {
                found.push_back(entry.path());
            }
        }
        return found;
    }

    CommandResult with(const Environment& environment, const Arguments& arguments) {
        return finish(spawn(EIGENSCOPE_PROGRAM, arguments, environment));
    }

    /// Compiles a locale that writes 1.234,5, and has nothing else.
    Environment decimal_comma() {
        std::string characters = "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n";
        for (int code = 0; code < 128; ++code) {
            characters += fmt::format("<U{0:04X}> /x{0:02x}\n", code);
        }
        const auto definition = "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n";
        fs::create_directory(bench / "locales");
        call("/usr/bin/localedef", {"--force", "-f", bench.write("characters", characters + "END CHARMAP\n"), "-i",
                                    bench.write("definition", definition), bench / "locales/de_DE"});
        const Environment environment = {
            {"LOCPATH", bench / "locales"}, {"LC_ALL", ""}, {"LANG", "C.UTF-8"}, {"LC_NUMERIC", "de_DE"}};
        EXPECT_EQ(finish(spawn("/usr/bin/locale", {"decimal_point"}, environment)).errors, ",\n");
        return environment;
    }

    /// All that the commands print or write about a workspace. A PDF holds its time.
    Parts outputs_under(const Environment& environment) {
        const auto snapshot = workspace().run(run_of("repina-i").id).snapshot_path(24);
        fs::remove_all(bench / "out");
        Parts outputs;
        for (const Arguments& arguments : {Arguments{"report", bench / "ws", "--out", bench / "out"},
                                           {"project", snapshot, "--out", bench / "out/map.csv"},
                                           {"analyze", snapshot, "--json"},
                                           {"runs", bench / "ws", "--json"},
                                           {"runs", bench / "ws"}}) {
            const auto answer = with(environment, arguments);
            EXPECT_EQ(answer.status, 0) << answer.errors;
            outputs[join(arguments)] = arguments[0] == "report" || arguments[0] == "project" ? "" : answer.errors;
        }
        outputs.merge(files_under(bench / "out"));
        // A PDF holds its date, and the list of output files holds the PDFs' checksums.
        std::erase_if(outputs, [](const auto& output) {
            return output.first.ends_with(".pdf") || output.first == ".eigenscope-report.json";
        });
        return outputs;
    }

    const std::string climbing = "../../escaped";
    const std::string shell = "$(touch escaped) `touch escaped`; touch escaped \"; touch escaped #";

private:
    fs::path earlier_folder_ = fs::current_path();
};

// Every bench's path has spaces and Cyrillic letters, which the plain C locale has no way to write.
TEST_F(Names, NeitherLocaleNorPathChangesAnyResult) {
    const auto parts = study_of("name = 'repina-i'\nlambda = 0.25");
    const auto comma = decimal_comma();
    EXPECT_EQ(try_run(parts, comma).status, 0);
    const auto plain = fs::temp_directory_path() / fmt::format("eigenscope-plain-{}", ::getpid());
    fs::create_directory(plain);
    for (const auto* name : {"model", "train.tsv", "eval.tsv", "study.toml"}) {
        fs::copy(bench / name, plain / name);
    }
    succeed({"run", plain / "study.toml", "--workspace", plain / "ws"});
    EXPECT_EQ(differences(results_in(bench / "ws"), results_in(plain / "ws")), "");
    fs::remove_all(plain);

    const auto expected = outputs_under({{"LC_ALL", "C.UTF-8"}});
    EXPECT_THAT(expected, testing::Contains(testing::Key("training.svg")));
    EXPECT_EQ(differences(outputs_under(comma), expected), "");
    EXPECT_EQ(differences(outputs_under({{"LC_ALL", "C"}}), expected), "");
}

TEST_F(Names, InAStudyReachNeitherAnotherFolderNorAShell) {
    const auto name = climbing + shell + R"(\write18{touch escaped})";
    auto rows = read_file(bench / "train.tsv");
    for (auto at = rows.find("\tbad"); at != std::string::npos; at = rows.find("\tbad")) {
        rows.replace(at + 1, 3, climbing);
    }
    bench.write(shell + ".tsv", rows);
    const auto text = fmt::format("name = '{0}'\nmodel = 'model'\n[training]\nepochs = 1\n"
                                  "[[task]]\nname = '{0}'\ntrain = '{1}.tsv'\neval_fraction = 0.2\n"
                                  "[task.splits.'{1}']\npath = '{1}.tsv'\nsize = 20\n"
                                  "[[method]]\nname = 'std'\ntitle = '{0}'\n[storage]\nscratch = 'scratch'\n",
                                  name, shell);
    const auto study = bench.write(shell + ".toml", text);
    const auto folder = bench / "a/b/c" / shell;

    // The window launches the study, so that the names pass through every program that starts another.
    const auto window = spawn(EIGENSCOPE_WINDOW, {EIGENSCOPE_PROGRAM, study, folder});
    await([&] { return exists(folder / "names.json"); });
    window.send(SIGKILL);
    await_all_processes();
    EXPECT_EQ(store::Workspace::open(folder).read_runs().at(0).status, store::Status::finished);
    EXPECT_EQ(store::Workspace::open(folder).read_studies().at(0).name, name);

    succeed({"run", bench.write("second.toml", StudyParts().text()), "--workspace", folder});
    succeed({"report", folder, "--out", "report"});
    succeed({"splits", study, "--out", "splits"});
    EXPECT_THAT(escapes(), testing::IsEmpty());
    for (const auto& [file, content] : files_under("report")) {
        EXPECT_TRUE(!file.ends_with(".tex") || content.find("\\write18") == std::string::npos) << file;
    }

    const auto split = try_run({.task = "[task.splits.'" + climbing + "']\npath = 'eval.tsv'"});
    EXPECT_EQ(split.status, 2);
    EXPECT_THAT(split.errors, HasSubstr("hold a slash"));
}

TEST_F(Names, InAnArchiveAreNeverWrittenOrFollowed) {
    const auto rows = read_file(bench / "eval.tsv");
    const auto read = [&](const std::string& members) {
        return eigenscope({"data", bench.write("a/b/c/rows.tar", members + std::string(1024, '\0')), "--rows"});
    };
    const auto expected = succeed({"data", bench / "eval.tsv", "--rows"});
    for (const auto& name : {(bench / "escaped.tsv").string(), shell + ".tsv"}) {
        EXPECT_EQ(read(tar_member(name, rows)).output, expected) << name;
    }
    EXPECT_THAT(read(tar_member(climbing + ".tsv", rows)).errors, HasSubstr("it holds no files but hidden ones"));
    const auto link = read(tar_member("rows.tsv", "", "../../../eval.tsv"));
    EXPECT_EQ(link.status, 2);
    EXPECT_THAT(link.errors, HasSubstr("it holds a link"));
    EXPECT_THAT(escapes(), testing::IsEmpty());
}

TEST_F(Names, InAHubsReplyCannotLeaveTheCache) {
    const auto files = files_under(bench / "model");
    const auto refusal_when = [&](const std::string& header, const std::string& value) {
        const LoopbackServer hub([&](const HttpRequest& request) -> HttpReply {
            const auto name = request.path.substr(request.path.rfind('/') + 1);
            const bool is_index = name == "model.safetensors.index.json";
            if (!is_index && (!files.contains(name) || name == "model.safetensors")) {
                return {.status = 404};
            }
            const auto body = is_index ? nlohmann::json{{"weight_map", {{"x", value}}}}.dump() : files.at(name);
            HttpReply reply{.status = header == "Location" ? 302 : 200,
                            .headers = {{"X-Repo-Commit", std::string(40, 'a')}, {"ETag", hub::sha256(body)}},
                            .body = body};
            reply.headers[header] = value;
            return reply;
        });
        fs::remove_all("cache");
        const auto answer = with({{"HF_ENDPOINT", hub.url()}, {"HF_HUB_OFFLINE", "0"}, {"HF_HUB_CACHE", "cache"}},
                                 {"embed", bench / "eval.tsv", "--model", "owner/tiny", "--out", "x.h5"});
        EXPECT_EQ(answer.status, 2) << answer.errors;
        return answer.errors;
    };
    for (const auto& name : {"../../" + climbing, shell}) {
        EXPECT_THAT(refusal_when("X-Repo-Commit", name), HasSubstr("does not answer as a model hub does"));
        EXPECT_THAT(refusal_when("ETag", name), HasSubstr("names no checksum"));
        EXPECT_THAT(refusal_when("X-Shard", name), HasSubstr("lists a shard that is not the name of a file"));
    }
    fs::copy(bench / "model/config.json", "local.json");
    EXPECT_THAT(refusal_when("Location", "file:///proc/self/cwd/local.json"), HasSubstr("\"file\""));
    EXPECT_THAT(escapes(), testing::IsEmpty());
}

} // namespace
} // namespace eigenscope::test
