#include "core/study/file/key_help.hpp"
#include "core/study/file/study_file.hpp"
#include "core/study/file/study_keys.hpp"
#include "core/study/settings/variants.hpp"
#include "core/study/templates/templates.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

namespace eigenscope::study {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// A study with every key, in the order and spelling that the writer uses.
constexpr auto every_key = R"(name = "all \"keys\" 日本"
model = ["owner/name", "./models/mine"]
seeds = [1, 2]
select = []
select_seeds = [1]
successful_seeds = 2
max_seeds = 4
baseline = "std"
probe = true
probe_train_size = 50
trained_probe = true
decouple = true
retrain_learning_rate = 5e-05
direct_probe = true
jobs = 2
data_folder = "/data/glue"

[[task]]
name = "rte"
train = "rte/train.tsv"
eval = "rte/dev.tsv"
text = ["a", "b"]
label = "gold"
header = true
quoted = false
skip_bad_rows = true
metric = "f1"
positive = "1"
failure_threshold = 0.54
group = "GLUE"
head_labels = ["1", "0"]
train_size = [250, 500]
per_class = 8
label_noise = [0.0, 0.1]
data_seed = 3
holdout_size = 0
eval_size = 100
eval_fraction = 0.2
group_by = "topic"
drop_duplicates = true
fine_tune = false

[task.training]
batch_size = 4

[task.splits."a b"]
path = "hans.txt"
task = "hans"
size = 10
label_map = { "not entailed" = "no", yes = "yes" }
merge = "sum"

[training]
learning_rate = [2e-05, 1.0]
shuffle = false

[[method]]
name = "repina-i"
title = "Mine"
tasks = ["rte", "mrpc"]
models = "./models/mine"
select = ["lambda"]
epochs = 3
lambda = "paper"
with = [{ name = "lora", alpha = 4.0, rank = [2, 8] }, { name = "wise-ft" }]

[[import]]
path = "out"
method = "mixout"
seed = 7
model = "owner/name"
task = "rte"
head_labels = ["0", "1"]

[bias]
rows = 100

[storage]
weights = "chosen"
layers = [1, 2]
scratch = "/scratch"
)";

std::string parse_error(const std::string& text) {
    return test::input_error_of([&] { parse_study_file(text, "s.toml"); });
}

TEST(StudyFile, WritesBackEveryKeyThatItRead) {
    EXPECT_EQ(study_file_text(parse_study_file(every_key, "/studies/s.toml"), "/studies"), every_key);
}

TEST(StudyFile, ResolvesPathsAgainstItsOwnFolder) {
    const auto study = parse_study_file(every_key, "/studies/s.toml");
    EXPECT_EQ(study.tasks[0].train, "/studies/rte/train.tsv");
    EXPECT_THAT(study.models, ElementsAre("owner/name", "/studies/models/mine"));
}

TEST(StudyFile, NamesTheLineAndTheNearestKey) {
    EXPECT_THAT(parse_error("name = 'x'\nseed = 1"), HasSubstr("s.toml:2: unknown key 'seed'; did you mean 'seeds'?"));
    EXPECT_THAT(parse_error("[training]\nepoch = 1"), HasSubstr("did you mean 'epochs'?"));
    EXPECT_THAT(parse_error("[[task]]\n[task.splits.x]\npaht = 'x'"), HasSubstr("did you mean 'path'?"));
    EXPECT_THAT(parse_error("[[method]]\nname = 'repina-i'\nlamda = 1"), HasSubstr("did you mean 'lambda'?"));
    EXPECT_THAT(parse_error("[[method]]\nname = 'repina_i'"), HasSubstr("did you mean 'repina-i'?"));
}

TEST(StudyFile, RefusesValuesOfTheWrongType) {
    EXPECT_THAT(parse_error("seeds = ['one']"), HasSubstr("seeds must be a whole number"));
    EXPECT_THAT(parse_error("seeds = []"), HasSubstr("empty list"));
    EXPECT_THAT(parse_error("[[task]]\ntrain_size = -1"), HasSubstr("train_size = -1 is negative"));
    EXPECT_THAT(parse_error("name = 'x'\nmodel = unquoted"), HasSubstr("s.toml:2: not valid TOML"));
}

TEST(StudyFile, TakesWithInEverySpellingAndNamesItsMistakes) {
    const std::string method = "[[method]]\nname = 'repina-i'\n";
    for (const auto* with :
         {"with = 'lora'", "with = ['lora']", "with = { name = 'lora' }", "[[method.with]]\nname = 'lora'"}) {
        EXPECT_THAT(parse_study_file(method + with, "s.toml").methods.at(0).with, ElementsAre(testing::Key("lora")))
            << with;
    }
    EXPECT_THAT(parse_error(method + "with = ['lorra']"),
                HasSubstr("s.toml:3: unknown method 'lorra'; did you mean 'lora'?"));
    EXPECT_THAT(parse_error(method + "with = ['lora', 'lora']"), HasSubstr("names lora twice"));
    EXPECT_THAT(parse_error(method + "with = [{ rank = 2 }]"), HasSubstr("needs a name"));
    EXPECT_THAT(parse_error(method + "with = [{ name = 'lora', rnak = 2 }]"), HasSubstr("did you mean 'rank'?"));
    EXPECT_THAT(parse_error(method + "with = [{ name = 'lora', epochs = 2 }]"), HasSubstr("move it out of with"));
}

TEST(StudyFile, ReadsAFileFromWindows) {
    EXPECT_THAT(parse_study_file("\xef\xbb\xbfseeds = [4]\r\n", "s.toml").seeds, ElementsAre(4));
}

TEST(Templates, AllReadBackAndSuitTheirModels) {
    ASSERT_EQ(templates().size(), 26U);
    for (const auto& known : templates()) {
        const auto study = parse_study_file(known.text, "t.toml");
        const spec::ModelConfig model{.layers = study.models[0].ends_with("L6-v2")  ? 6
                                                : study.models[0].ends_with("base") ? 12
                                                                                    : 24};
        for (const auto& method : study.methods) {
            const auto variants = variants_of(study, study.tasks.front(), method, study.models[0], model, true, {});
            ASSERT_FALSE(variants.empty()) << known.name;
            const auto& parameters = variants.front().parameters;
            EXPECT_EQ(spec::choice_of(variants.front().training, "head_start"), "transformers") << known.name;
            if (parameters.contains("strength")) {
                EXPECT_TRUE(spec::optional_number_of(parameters, "lambda")) << known.name;
                EXPECT_EQ(spec::choice_of(parameters, "pooling"), "cls") << known.name;
                // A variant's setting names the keys that held-out rows choose.
                EXPECT_THAT(variants.front().setting, HasSubstr("reduction = sum")) << known.name;
                EXPECT_THAT(variants.back().setting, HasSubstr("reduction = mean")) << known.name;
            }
            if (method.name == "repina-mlp") {
                EXPECT_EQ(spec::choice_of(parameters, "start"), "glorot") << known.name;
            }
        }
    }
}

TEST(Templates, TheMainOneHasThePapersGrids) {
    const auto study = parse_study_file(find_template("main").text, "t.toml");
    EXPECT_EQ(study.tasks.size(), 13U);
    for (const auto& task : study.tasks) {
        EXPECT_EQ(task.failure_threshold, spec::Value("paper")) << task.name;
        EXPECT_EQ(task.training.contains("max_length"), task.name == "imdb" || task.name == "yelp") << task.name;
    }
    EXPECT_EQ(parse_study_file(find_template("decoupling-models").text, "t.toml").models.size(), 10U);
    const auto& repina = study.methods[5];
    EXPECT_THAT(repina.values.at("layer"), ElementsAre(spec::Value(5), spec::Value(10), spec::Value(20)));
    EXPECT_THAT(repina.values.at("lambda"),
                ElementsAre(spec::Value(0.01), spec::Value(0.05), spec::Value(0.1), spec::Value(0.5)));
}

/// Stands in for a table of a study file, to collect the names of its keys.
struct KeyNames {
    std::vector<std::string> names;

    void key(const std::string& name, const auto& /*field*/) { names.push_back(name); }
    void path(const std::string& name, const auto& field) { key(name, field); }
    void model(const std::string& name, const auto& field) { key(name, field); }
    void flag(const std::string& name, bool field, bool /*default_value*/) { key(name, field); }
};

TEST(KeyHelps, DescribeExactlyTheKeysThatAreRead) {
    const auto check = []<typename Entry>(void (*list)(KeyNames&, Entry&), const std::vector<KeyTable>& tables) {
        KeyNames read;
        Entry entry;
        list(read, entry);
        std::vector<std::string> described;
        for (const KeyTable table : tables) {
            std::ranges::transform(described_keys(table), std::back_inserter(described), &KeyHelp::name);
        }
        EXPECT_THAT(described, testing::UnorderedElementsAreArray(read.names));
    };
    check(top_level_keys<KeyNames, StudyFile>, {KeyTable::top_level});
    check(task_keys<KeyNames, TaskEntry>, {KeyTable::task, KeyTable::reading});
    check(split_keys<KeyNames, SplitEntry>, {KeyTable::further_split, KeyTable::reading});
    check(method_keys<KeyNames, MethodEntry>, {KeyTable::method});
    check(import_keys<KeyNames, ImportEntry>, {KeyTable::imported_run});
    check(storage_keys<KeyNames, StudyFile>, {KeyTable::storage});
    check(slurm_keys<KeyNames, SlurmSettings>, {KeyTable::slurm});
}

TEST(PublishedStudies, AllReadAndAreNamedAfterTheirFiles) {
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(EIGENSCOPE_PUBLISHED_STUDIES)) {
        if (entry.path().extension() == ".toml") {
            EXPECT_EQ(read_study_file(entry.path()).name, entry.path().stem());
            ++count;
        }
    }
    EXPECT_GT(count, 0);
}

} // namespace
} // namespace eigenscope::study
