#include "tests/form/form_fixture.hpp"

#include <fmt/format.h>

#include <QPushButton>

namespace eigenscope::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::vector<std::string> entries_of(QPushButton& button) {
    std::vector<std::string> names;
    for (const QAction* action : button.menu()->actions()) {
        names.push_back(action->objectName().toStdString());
    }
    return names;
}

TEST_F(Form, AsksWhatElseTheModelMustDoAndRecognisesEachFile) {
    load_study();
    EXPECT_EQ(text_at("retention_question"), "What else must the model still do?");
    EXPECT_THAT(text_at("general_set"), HasSubstr("Every run is scored before and after fine-tuning on the general"));

    const std::vector<std::pair<std::filesystem::path, std::string>> files{
        {folder.write("faq.csv", "query,document\nthe cat,the cat sleeps\nthe dog,the dog sleeps\nwho,the number\n"),
         "retrieval"},
        {folder.write("general.tsv", "sentence1\tsentence2\tscore\nthe cat sleeps\tthe cat\t4.5\n"
                                     "the dog sleeps\tthe cat\t1.2\nthe dog\tthe dog sleeps\t3.8\n"),
         "similarity"},
        {folder / "pets/train.tsv", "classification"}};
    for (int card = 0; const auto& [file, kind] : files) {
        click("add_retention_file");
        answer_file_dialog(file);
        ASSERT_EQ(verdict(), "Ready to launch") << verdict_detail();
        EXPECT_THAT(text_at(QString("retention_%1/recognised").arg(card++)), StartsWith("Read as " + kind));
    }
    EXPECT_THAT(text_at("retention_2/recognised"), HasSubstr("linear probe"));
    EXPECT_THAT(verdict_detail(), HasSubstr("4 runs")) << "nothing more is fine-tuned on";
    EXPECT_THAT(toml(), HasSubstr("name = \"faq\"\neval = \"faq.csv\"\nfine_tune = false\n"));
    EXPECT_THAT(toml(), HasSubstr("name = \"general-2\""));
    EXPECT_THAT(toml(), HasSubstr("name = \"pets-2\""));
}

TEST_F(Form, ProposesTheKindAndSettingsOfAFileOfPairs) {
    std::string triplets = "anchor,positive,negative\n";
    std::string scored = "sentence1,sentence2,score\n";
    for (int row = 0; row < 20; ++row) {
        triplets += fmt::format("the cat {0},the cat sleeps {0},the dog sleeps {0}\n", row);
        scored += fmt::format("the cat {0},the dog sleeps {0},{0}.5\n", row);
    }
    type("model_0", folder / "model");
    click("add_own_task");
    answer_file_dialog(folder.write("faq.csv", triplets));
    ASSERT_EQ(verdict(), "Ready to launch") << verdict_detail();
    EXPECT_THAT(toml(), HasSubstr("kind = \"retrieval\""));
    EXPECT_THAT(text_at("task_0/recognised"), StartsWith("Read as retrieval"));
    EXPECT_EQ(text_at("task_0/train_hard negatives"), "16");
    EXPECT_EQ(text_at("task_0/eval_queries"), "4");
    EXPECT_EQ(at<QLineEdit>("training/batch_size").placeholderText(), "32");

    click("add_own_task");
    answer_file_dialog(folder.write("scored.csv", scored));
    ASSERT_EQ(verdict(), "Ready to launch") << verdict_detail();
    EXPECT_THAT(toml(), HasSubstr("kind = \"similarity\""));
}

TEST_F(Form, TakesABeirFolderAndAPromptWithItsSpace) {
    folder.write("papers/corpus.jsonl", R"({"_id": "a", "title": "", "text": "the cat sleeps"}
{"_id": "b", "title": "", "text": "the dog sleeps"}
{"_id": "c", "title": "", "text": "the number"}
)");
    folder.write("papers/queries.jsonl", "{\"_id\": \"1\", \"text\": \"cat\"}\n{\"_id\": \"2\", \"text\": \"dog\"}\n");
    folder.write("papers/qrels/test.tsv", "query-id\tcorpus-id\tscore\n1\ta\t1\n2\tb\t1\n");
    load_study();
    click("add_retention_folder");
    answer_file_dialog(folder / "papers");
    ASSERT_EQ(verdict(), "Ready to launch") << verdict_detail();
    EXPECT_EQ(text_at("retention_0/eval_queries"), "2");
    EXPECT_EQ(text_at("retention_0/eval_documents"), "3");
    EXPECT_EQ(at<QLineEdit>("retention_0/metric").placeholderText(), "ndcg_10");

    click("retention_0/more_rows");
    type("retention_0/query_prompt", "query: ");
    EXPECT_EQ(study::parse_study_file(toml(), folder / "shown.toml").tasks.at(1).query_prompt, "query: ");
}

TEST_F(Form, OffersForFineTuningOnlyTasksWithTrainingRows) {
    load_study();
    const auto tuned = entries_of(at<QPushButton>("add_catalogue_task"));
    EXPECT_THAT(tuned, testing::AllOf(Contains("scifact"), Not(Contains("stsb-test"))));
    EXPECT_THAT(entries_of(at<QPushButton>("add_catalogue_retention")),
                testing::IsSupersetOf({"scifact", "stsb-test", "rte"}));

    pick_from("add_catalogue_retention", {"scifact"});
    EXPECT_THAT(toml(), HasSubstr("name = \"scifact\"\nfine_tune = false\n"));
}

TEST_F(Form, ATaskKeepsItsPlaceInTheFileWhicheverListShowsIt) {
    const std::string rows = "train = \"pets/train.tsv\"\neval = \"pets/dev.tsv\"\n";
    load_study("\n[[task]]\nname = \"kept\"\n" + rows + "fine_tune = false\n\n[[task]]\nname = \"last\"\n" + rows);
    const auto tasks = [&] {
        std::vector<std::string> names;
        for (const auto& task : study::parse_study_file(toml(), folder / "shown.toml").tasks) {
            names.push_back(task.name + (task.fine_tune ? "" : " for retention"));
        }
        return names;
    };
    EXPECT_THAT(tasks(), ElementsAre("pets", "kept for retention", "last"));
    click("task_0/fine_tune");
    EXPECT_THAT(tasks(), ElementsAre("pets for retention", "kept for retention", "last"));
    click("retention_0/fine_tune");
    click("task_1/remove_task");
    EXPECT_THAT(tasks(), ElementsAre("pets for retention", "kept"));
    EXPECT_EQ(verdict(), "Ready to launch") << verdict_detail();
}

TEST_F(Form, AGridCanBeChosenByRetention) {
    load_study();
    click("more_selection");
    type("select_by", "retentoin");
    EXPECT_THAT(remark_at("select_by"), HasSubstr("did you mean 'retention'"));
    type("select_by", "retention");
    EXPECT_THAT(toml(), HasSubstr("select_by = \"retention\""));
}

} // namespace
} // namespace eigenscope::test
