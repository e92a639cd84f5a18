// Each case provokes a message, does what the message says, and expects that to work.
#include "core/base/strings.hpp"
#include "tests/app/command_line.hpp"

#include <fmt/format.h>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Advice : public CommandLine {
protected:
    CommandResult plan(const std::string& study) const {
        auto arguments = run_arguments(study);
        arguments.emplace_back("--dry-run");
        return eigenscope(arguments);
    }

    /// `study` has an "@" where the keys go. `words` must be in the message; `keys` are the keys that they advise, if
    /// those differ from `words`.
    void follow(const std::string& study, const std::string& words, const std::string& keys = {}) const {
        SCOPED_TRACE(study);
        EXPECT_THAT(plan(join(split(study, '@'), "")).errors, HasSubstr(words));
        const auto after = plan(join(split(study, '@'), keys.empty() ? words : keys));
        EXPECT_EQ(after.status, 0) << after.errors;
        EXPECT_THAT(after.errors, Not(HasSubstr(words)));
    }

    /// Follows advice that removes or moves a key.
    void follow_by_editing(const StudyParts& before, const std::string& words, const StudyParts& after) const {
        const auto refusal = plan(before.text());
        EXPECT_EQ(refusal.status, 2) << before.text();
        EXPECT_THAT(refusal.errors, HasSubstr(words));
        const auto answer = plan(after.text());
        EXPECT_EQ(answer.status, 0) << answer.errors;
    }

    static std::string study_of(const std::string& task, const std::string& model = "model",
                                const std::string& rest = "") {
        return fmt::format("model = '{}'\n[[task]]\nname = 'mine'\n{}\n[[method]]\nname = 'std'\n{}", model, task,
                           rest);
    }

    /// Returns a study whose train and eval files are the same file of these rows.
    std::string study_on(const std::string& rows) const {
        bench.write("rows", rows);
        return study_of("train = 'rows'\neval = 'rows'\n@");
    }
};

TEST_F(Advice, OnReadingAFileWorksAsAFlagAndAsAKey) {
    struct Case {
        std::string rows;
        std::string flag;
        std::string key;
        /// The value that replaces "..." in an advised key.
        std::string value;
    };
    const std::string two = "one cat,x\ntwo dogs,y\nred hen,x\nold cow,y\n";
    for (const auto& [rows, flag, key, value] :
         std::vector<Case>{{"text,label\n" + two + "a,b,c\n", "--skip-bad-rows", "skip_bad_rows = true"},
                           {"text,label\n" + two + "odd,NA\n", "--skip-bad-rows", "skip_bad_rows = true"},
                           {"text,label\n" + two + "odd,NA\n", R"(--keep-label "NA")", R"(keep_label = "NA")"},
                           {"text,label\n" + two + "odd,-1\n", R"(--keep-label "-1")", R"(keep_label = "-1")"},
                           {"text,label\n" + two + "both,x|y\n", "--whole-labels", "whole_labels = true"},
                           {"What did you think?,Art\n" + two, "--header yes", "header = true"},
                           {"What did you think?,Art\n" + two, "--header no", "header = false"},
                           {"text,label\n" + two + "\"so\" he said,x\n", "--quotes plain", "quoted = false"},
                           {"text,label\ndéjà été à Nîmes où ça gèle très tôt à Noël,x\ncaf\xE9,y\n", "--encoding",
                            R"(encoding = "...")", "latin1"},
                           {"text,kind,tone\na b,p,u\nc d,q,u\ne f,p,v\n", "--label", R"(label = "...")", "kind"},
                           {"text,score,kind\na b,0.5,u\nc d,0.1,v\n", "--label", R"(label = "...")", "kind"},
                           {"review,body,label\na b,c d,x\ne f,g h,y\n", "--text", R"(text = "...")", "body"}}) {
        const auto filled = value.empty() ? key : key.substr(0, key.find('"') + 1) + value + '"';
        follow(study_on(rows), key, filled);

        Arguments command = {"data", bench / "rows"};
        EXPECT_THAT(eigenscope(command).errors, HasSubstr(flag)) << rows;
        std::ranges::copy(split(join(split(flag, '"'), "") + (value.empty() ? "" : ' ' + value), ' '),
                          std::back_inserter(command));
        succeed(command);
    }
}

TEST_F(Advice, OnALabelThatTrainingLacks) {
    bench.write("more.tsv", read_file(bench / "eval.tsv") + "so so\tmixed\n");
    const auto study = study_of("train = 'train.tsv'\neval = 'more.tsv'\n@");
    follow(study, R"(label_map = { "mixed" = "bad" })");
    const std::string leave_out = R"(missing_label = "mixed" and skip_bad_rows = true)";
    const std::string keys = "missing_label = 'mixed'\nskip_bad_rows = true";
    follow(study, leave_out, keys);
    follow(study_of("train = 'train.tsv'\neval = 'eval.tsv'\n[task.splits.more]\npath = 'more.tsv'\n@"), leave_out,
           keys);
    bench.write("other.tsv", "text\tlabel\nfine\tgood\ndull\tpoor\n");
    follow(study_of("train = 'train.tsv'\neval = 'eval.tsv'\n[task.splits.other]\npath = 'other.tsv'\n@"),
           R"(label_map = { "the task's name" = "poor" })", "label_map = { bad = 'poor' }");
    EXPECT_THAT(plan(StudyParts{.task = "label_map = { mixd = 'bad' }"}.text()).errors,
                HasSubstr("neither file has that label"));
}

TEST_F(Advice, OnACheckpointsHeadIsGivenOnlyWhereItCanWork) {
    const std::string tuned = "trainer/checkpoint-20";
    bench.write("signs.tsv", "text\tlabel\nfine\tplus\ndull\tminus\n");
    const std::string signs = "train = 'signs.tsv'\neval = 'signs.tsv'\n@";
    follow(study_of(signs, tuned), "head_labels = [...]", "head_labels = ['plus', 'minus']");
    follow(study_of(signs, tuned, "epochs = 0"), "head_labels = [...]", "head_labels = ['plus', 'minus']");

    const std::string topics = "train = 'topic-train.jsonl'\neval = 'topic-eval.jsonl'\n";
    for (const char* epochs : {"epochs = 0", "epochs = 1"}) {
        EXPECT_THAT(plan(study_of(topics, tuned, epochs)).errors,
                    testing::AllOf(HasSubstr("has 2 outputs"), Not(HasSubstr("head_labels"))));
    }
    EXPECT_THAT(plan(study_of(topics + "head_labels = ['animal', 'place']", tuned)).errors,
                HasSubstr("leave out head_labels"));
    EXPECT_EQ(plan(study_of(topics, tuned)).status, 0);
}

TEST_F(Advice, OnWhatAStudyLacks) {
    follow(study_of("train = 'train.tsv'\n@"), "eval_fraction = 0.2");
    follow(study_of("train = 'train.tsv'\n@"), R"(eval = "FILE")", "eval = 'eval.tsv'");
    follow(study_of("eval = 'eval.tsv'\n@"), R"(train = "FILE")", "train = 'train.tsv'");
    EXPECT_THAT(plan(study_of("eval = 'eval.tsv'", "model", "")).errors, HasSubstr("epochs = 0"));
    EXPECT_EQ(plan(study_of("eval = 'eval.tsv'", "model", "epochs = 0")).status, 0);
    follow(study_of("train = 'topic-train.jsonl'\neval = 'topic-eval.jsonl'\nmetric = 'f1'\n@"), R"(positive = "...")",
           "positive = 'place'");
    follow(StudyParts{.methods = "@"}.text(), R"(add a [[method]] with name = "std")", "[[method]]\nname = 'std'");
    const std::string second = "\n[[task]]\nname = 'topic'\ntrain = 'topic-train.jsonl'\neval = 'topic-eval.jsonl'\n";
    follow(StudyParts{.top = "probe = true", .task = "@"}.text(), "fine_tune = false", second + "fine_tune = false");
    follow(StudyParts{.task = second + "@", .methods = "[[method]]\nname = 'std'\ntasks = 'mood'"}.text(),
           "fine_tune = false");
    follow(StudyParts{.methods = "[[method]]\nname = 'scl'\nmicro_batch_size = 4\n@"}.text(), R"(against = "centres")");
    follow(StudyParts{.methods = "[[method]]\nname = 'scl'\nbatch_size = 2\n@"}.text(), R"(against = "centres")");
    follow(StudyParts{.methods = "[[method]]\nname = 'std'\n[storage]\nbudget_gb = 0.00052\n@"}.text(),
           "vectors = false");
}

TEST_F(Advice, OnKeysThatContradictOrExceed) {
    follow_by_editing({.task = "eval_fraction = 0.2"}, "keep one", {});
    follow_by_editing({.task = "train_size = 20\nper_class = 4"}, "keep one", {.task = "per_class = 4"});
    follow_by_editing({.task = "train_size = 161"}, "the 160 rows that there are; lower it",
                      {.task = "train_size = 160"});
    follow_by_editing({.task = "train_size = 100\nholdout_size = 61"}, "60 rows are there",
                      {.task = "train_size = 100\nholdout_size = 60"});
    follow_by_editing({.task = "label_noise = 10"}, "such as 0.1", {.task = "label_noise = 0.1"});
    follow_by_editing({.training = "max_length = 500"}, "use 6 to 128", {.training = "max_length = 128"});
    follow_by_editing({.top = "jobs = 0"}, "use 1 or more", {.top = "jobs = 1"});
}

TEST_F(Advice, OnHowAStudyFileIsTyped) {
    const std::string std_method = "[[method]]\nname = 'std'\n";
    follow_by_editing({.training = "lr = 1e-3"}, "did you mean 'learning_rate'", {.training = "learning_rate = 1e-3"});
    follow_by_editing({.training = "num_train_epochs = 3"}, "did you mean 'epochs'", {.training = "epochs = 3.0"});
    follow_by_editing({.top = "lr = 1e-3"}, "'learning_rate'? That belongs under [training]",
                      {.training = "learning_rate = 1e-3"});
    follow_by_editing({.top = "", .methods = std_method + "seeds = [1, 2]"}, "'seeds' belongs at the top of the file",
                      {.top = "seeds = [1.0, 2]"});
    follow_by_editing({.training = "train_size = 20"}, "belongs under [[task]]", {.task = "train_size = 2e1"});
    follow_by_editing({.training = "rank = 2"}, "under a [[method]] named lora",
                      {.methods = "[[method]]\nname = 'lora'\nrank = 2"});
    follow_by_editing({.task = "metric = “mcc”"}, "curly quotes", {.task = "metric = \"mcc\""});
    follow_by_editing({.training = "learning_rate = 2e–5"}, "a long dash", {.training = "learning_rate = 2e-5"});
    follow_by_editing({.training = "epochs = 2.5"}, "must be a whole number, not 2.5",
                      {.training = "epochs = [2.0, 3]"});
    EXPECT_THAT(plan(StudyParts{.training = "learning_rate = 2e5"}.text()).errors, HasSubstr("did you mean 2e-05?"));
    EXPECT_THAT(plan(StudyParts{.training = "learning_rate = 2e-05"}.text()).errors, Not(HasSubstr("did you mean")));
}

} // namespace
} // namespace eigenscope::test
