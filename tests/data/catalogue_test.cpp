#include "core/base/files.hpp"
#include "core/data/catalogue.hpp"
#include "core/data/labels/labels.hpp"
#include "core/hub/sha256.hpp"
#include "tests/data/printing.hpp"
#include "tests/hub/loopback_server.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

#include <array>

namespace eigenscope::data {
namespace {

using testing::AnyOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Catalogue, EveryTaskIsComplete) {
    EXPECT_EQ(catalogue().size(), 20U);
    for (const auto& task : catalogue()) {
        SCOPED_TRACE(task.name);
        EXPECT_EQ(find_task(task.title), &task);
        EXPECT_FALSE(task.credit.empty());
        EXPECT_EQ(task.layouts.empty(), task.metric == "ndcg_10") << "only a BEIR folder needs no layout";
        EXPECT_THAT(task.metric,
                    AnyOf("accuracy", "f1", "macro_f1", "micro_f1", "mcc", "pearson", "spearman", "ndcg_10"));
        EXPECT_TRUE(task.positive ? find_label(task.labels, *task.positive).has_value() : task.metric != "f1");
        for (const auto& aliases : {task.label_aliases, task.other_label_aliases}) {
            std::ranges::for_each(aliases,
                                  [&](const auto& alias) { EXPECT_THAT(task.labels, Contains(alias.second)); });
        }
        for (const auto& [name, split] : task.splits) {
            EXPECT_THAT(split.download.checksum, testing::MatchesRegex(task.name == "amazon5" ? "" : "[0-9a-f]{64}"));
            EXPECT_THAT(split.download.url, testing::StartsWith("https://"));
            EXPECT_GT(split.download.size, 0U);
            EXPECT_FALSE(split.local_names.empty());
        }
    }
    EXPECT_EQ(find_task("AGNews")->eval_size, 5000U);
    EXPECT_EQ(find_task("mine"), nullptr);
}

TEST(Catalogue, GivesEachNumberingTheTasksNames) {
    const test::ScratchFolder folder;
    const auto labels_of = [&](std::string_view content) {
        std::vector<std::string> labels;
        for (const auto& example : read_task_file(*find_task("yelp"), folder.write("rows", content)).examples) {
            labels.push_back(*example.label);
        }
        return labels;
    };
    EXPECT_THAT(labels_of("\"1\",\"a b\"\n\"2\",\"c d\"\n"), ElementsAre("negative", "positive"));
    EXPECT_THAT(labels_of("text,label\na,1\nb,0\n"), ElementsAre("positive", "negative"));
    EXPECT_THAT(labels_of("review,sentiment\na,Positive\nb,NEGATIVE\n"), ElementsAre("positive", "negative"));
    EXPECT_THAT(labels_of("text,label\na,1\nb,1\n"), ElementsAre("1", "1"));
    EXPECT_THAT(labels_of("text,label\na,1\nb,4\n"), ElementsAre("1", "4"));
}

TEST(Catalogue, FindsASplitInGluesFolderOrTheTasks) {
    const test::ScratchFolder glue;
    const auto file = glue.write("MNLI/dev_matched.tsv", "");
    const auto& task = *find_task("mnli");
    EXPECT_EQ(locate_split(task, "eval", glue.path()), file);
    EXPECT_EQ(locate_split(task, "eval", glue / "MNLI"), file);
    EXPECT_THAT(test::input_error_of([&] { locate_split(task, "train", glue.path()); }), HasSubstr("MNLI/train.tsv"));
}

TEST(Catalogue, FetchesVerifiesAndCaches) {
    const test::ScratchFolder cache;
    const auto archive = read_file(test::reference_folder("tables") / "special/classes.tar.gz");
    const test::LoopbackServer server([&](const auto& request) { return test::file_reply(request, archive); });
    const test::ScopedVariable token("HF_TOKEN", "secret");
    const test::ScopedVariable offline("HF_HUB_OFFLINE", "1");
    auto task = *find_task("imdb");
    task.splits["eval"] = {.download = {server.url() + "/imdb.tar.gz", archive.size(), hub::sha256(archive)},
                           .member = "set/test"};
    task.splits["train"].download = {server.url() + "/other.tar.gz", archive.size(), hub::sha256("other")};
    const auto fetch = [&](const char* split) { return fetch_split(task, split, {}, {}, cache.path()); };

    EXPECT_THAT(test::input_error_of([&] { fetch("eval"); }), HasSubstr("HF_HUB_OFFLINE"));
    offline.set(std::nullopt);
    EXPECT_FALSE(is_fetched(task, "eval", cache.path()));
    EXPECT_THAT(fetch("eval").examples, ElementsAre(Example{"no", {}, "negative"}, Example{"ok", {}, "positive"}));
    EXPECT_TRUE(is_fetched(task, "eval", cache.path()));
    EXPECT_EQ(fetch("eval").examples.size(), 2U);
    EXPECT_THAT(server.requests(), ElementsAre(testing::Field(&test::HttpRequest::authorization, "")));
    EXPECT_THAT(test::input_error_of([&] { fetch("train"); }), HasSubstr("its checksum is"));
}

TEST(Catalogue, ADownloadIsReadWithTheUsersOptions) {
    const test::ScratchFolder cache;
    const std::string table = "text,label\ngood,1\n,0\nbad,0\n";
    const test::LoopbackServer server([&](const auto& request) { return test::file_reply(request, table); });
    const test::ScopedVariable online("HF_HUB_OFFLINE", "0");
    auto task = *find_task("imdb");
    task.splits["eval"] = {.download = {server.url() + "/rows.csv", table.size(), hub::sha256(table)}};
    EXPECT_THAT(test::input_error_of([&] { fetch_split(task, "eval", {}, {}, cache.path()); }),
                HasSubstr("skip_bad_rows"));
    EXPECT_THAT(fetch_split(task, "eval", {.skip_bad_rows = true}, {}, cache.path()).examples,
                ElementsAre(Example{"good", {}, "positive"}, Example{"bad", {}, "negative"}));
}

TEST(Catalogue, FetchesGlueThroughTheHubsEndpoint) {
    const test::ScratchFolder cache;
    const test::LoopbackServer server([](const auto&) { return test::HttpReply{.status = 404}; });
    const test::ScopedVariable endpoint("HF_ENDPOINT", server.url());
    const test::ScopedVariable online("HF_HUB_OFFLINE", "0");
    EXPECT_THAT(test::input_error_of([&] { fetch_split(*find_task("rte"), "train", {}, {}, cache.path()); }),
                HasSubstr("give its files as train and eval"));
    EXPECT_THAT(server.requests().at(0).path, testing::StartsWith("/datasets/nyu-mll/glue/resolve/"));
}

TEST(Catalogue, FitsTheRealFiles) {
    SKIP_WITHOUT_DATA();
    const auto data = *test::data_folder();
    const auto expect_task_labels = [](const CatalogueTask& task, const std::filesystem::path& path) {
        EXPECT_EQ(label_names(read_task_file(task, path).examples), task.labels) << path;
    };
    for (const char* name : {"cola", "rte", "sst2", "mrpc", "chemprot"}) {
        expect_task_labels(*find_task(name), locate_split(*find_task(name), "train", data));
    }
    for (const std::string file :
         {"ag_news/test.csv", "hans/hans_regenerated_3000.txt", "imdb/aclImdb_subset.tar.gz/test",
          "mnli/kshot/16-13/train.tsv", "qnli/kshot/16-13/dev.tsv", "qqp/pcp_subset/dev.json",
          "scicite/original/dev.jsonl", "scitail/dev/answers.jsonl", "yelp/textfooler_polarity/yelp"}) {
        expect_task_labels(*find_task(file.substr(0, file.find('/'))), data / file);
    }
    expect_task_labels(*find_task("yelp5"), data / "yelp/pcp_5class/dev.json");
    expect_task_labels(*find_task("amazon5"), data / "amazon/pcp_5class/dev.json");
    EXPECT_FALSE(read_task_file(*find_task("ag_news"), data / "ag_news/test.csv").paired());
}

} // namespace
} // namespace eigenscope::data
