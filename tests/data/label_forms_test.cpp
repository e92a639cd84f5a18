// Labels that are numbers or sets.

#include "core/data/catalogue.hpp"
#include "tests/data/reading.hpp"

namespace eigenscope::data {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class LabelForms : public Reader {
protected:
    std::vector<std::string> labels(std::string_view content, const ReadOptions& options) const {
        std::vector<std::string> found;
        for (const auto& example : read(content, options).examples) {
            found.push_back(example.label.value_or("unlabelled"));
        }
        return found;
    }

    const ReadOptions numbers{.kind = "regression"};
    const ReadOptions sets{.kind = "multi-label"};
};

TEST_F(LabelForms, NumbersReadAlikeHoweverTheyAreWritten) {
    for (const auto* content :
         {"text,label\none of them,3.8\nand another,-1\nthe third,0.0\n",
          "text;label\none of them;3,80\nand another;\u22121\nthe third;-0\n",
          "id\ttext\tcategory\tsimilarity\n1\tone of them\tx\t+3.8\n2\tand another\ty\t-1.0\n3\tthe third\tx\t0\n",
          "{\"text\":\"one\",\"score\":3.799999952316284}\n{\"text\":\"b\",\"score\":-1}\n{\"text\":\"c\",\"score\":"
          "0e0}\n"}) {
        EXPECT_THAT(labels(content, numbers), ElementsAre("3.8", "-1", "0")) << content;
    }
    EXPECT_THAT(labels("text,label\na,-1\nb,-1\n", numbers), ElementsAre("unlabelled", "unlabelled"));
}

TEST_F(LabelForms, DoubtfulNumbersAreNamed) {
    EXPECT_THAT(error("text\tlabel\na\t1,250\nb\t12\n", numbers), AllOf(HasSubstr("thousands"), HasSubstr("line 2")));
    EXPECT_THAT(error("text\tlabel\na\t1,5\nb\t1.5\n", numbers), HasSubstr("both decimal points and commas"));
    EXPECT_THAT(error("text,label\na,1\nb,85%\n", numbers), AllOf(HasSubstr("line 3"), HasSubstr("not a number")));
    EXPECT_THAT(error("text,label\na,1\nb,NaN\n", numbers), HasSubstr("line 3 has no label"));
    EXPECT_THAT(error("text,label\na,1\nb,1e30\n", numbers), HasSubstr("line 3"));
    const std::string five = "text,label\na,1\nb,2.5\nc,4\nd,3\n";
    EXPECT_THAT(error(five + "Total,10.5\n", numbers), HasSubstr("line 6 has the sum"));
    EXPECT_EQ(labels(five + "the very best one,10.5\n", numbers).back(), "10.5");
    auto skipping = numbers;
    skipping.skip_bad_rows = true;
    EXPECT_THAT(labels("text,label\na,1\nb,NA\nc,2\n", skipping), ElementsAre("1", "2"));
}

TEST_F(LabelForms, SetsReadAlikeFromListsCellsAndColumns) {
    const auto* lines = R"({"text":"a","labels":["joy","anger"]}
{"text":"b","labels":["joy"]}
{"text":"c","labels":[]}
)";
    for (const auto* content :
         {"text,labels\none of them,joy|anger\nand another,joy\nthe third,\n",
          "text,tags\none of them,\"joy, Anger, anger\"\nand another,joy\nthe third,\n",
          "text\tlabel\none of them\tanger;joy;\nand another\tjoy\nthe third\t\n",
          "text\tlabel\none of them\t['joy', 'anger']\nand another\t['joy']\nthe third\t[]\n", lines,
          "id,text,joy,anger\n1,one of them,1,1E+00\n2,and another,1.0,0\n3,the third,0,0\n",
          "text,joy,anger\none of them,TRUE,x\nand another,yes,\nthe third,FALSE,\n"}) {
        EXPECT_THAT(labels(content, sets), ElementsAre("anger|joy", "joy", "")) << content;
        EXPECT_THAT(read(content, sets).known_labels, ElementsAre("anger", "joy")) << content;
    }
    EXPECT_THAT(labels("__label__joy __label__anger one of them\n__label__joy and another\n", sets),
                ElementsAre("anger|joy", "joy"));
    EXPECT_THAT(labels("text\tlabels\na\t[0, 1, 1]\nb\t[1, 0, 0]\n", sets), ElementsAre("1|2", "0"));
}

TEST_F(LabelForms, AFirstRowWithANewLabelIsNoHeader) {
    EXPECT_THAT(labels("good one\t3,17\nbad one\t3\nthat one\t17\nthis one\t3\n", sets),
                ElementsAre("17|3", "3", "17", "3"));
    EXPECT_THAT(labels("good one\tjoy; fear\nbad one\tfear\nthat one\tjoy\nthis one\tjoy\n", sets),
                ElementsAre("fear|joy", "fear", "joy", "joy"));
    EXPECT_THAT(labels("good one\t4,5\nbad one\t1\nthat one\t2\n", numbers), ElementsAre("4.5", "1", "2"));
}

TEST_F(LabelForms, ASpacePartsLabelsOnlyWhereThePartsRecur) {
    EXPECT_THAT(labels("text,label\na,haze road\nb,road\nc,haze\n", sets), ElementsAre("haze|road", "road", "haze"));
    EXPECT_THAT(labels("text,label\na,fair play\nb,road\n", sets), ElementsAre("fair play", "road"));
}

TEST_F(LabelForms, FaultsInSetsAreNamed) {
    EXPECT_THAT(error("text,joy,anger\na b,1,0\nc d,0,1\ne f,maybe,1\n", sets),
                AllOf(HasSubstr("line 4"), HasSubstr("'joy'"), HasSubstr("neither 1 nor 0")));
    EXPECT_THAT(error("text,label\na,joy|anger\nb,NaN\n", sets), HasSubstr("line 3 has no label"));
    EXPECT_THAT(error("text\tlabel\na\t[\"x|y\", \"z\"]\n", sets), HasSubstr("rename it"));
    EXPECT_THAT(error("text,a,b\nc,1,0\n", {.label_columns = {"a", "b"}}), HasSubstr("--kind multi-label"));
}

TEST_F(LabelForms, OtherFormsThanClassesNameTheKey) {
    const ReadOptions study{.from_study = true};
    EXPECT_THAT(error("text,label\na,0.5\nb,1\n", study), HasSubstr(R"(set kind = "regression")"));
    EXPECT_THAT(error("text,label\na,x|y\nb,x\n", study), HasSubstr(R"(set kind = "multi-label")"));
    EXPECT_THAT(error("text,joy,anger\na b,1,0\nc d,0,1\ne f,0,1\n", study), HasSubstr(R"(set kind = "multi-label")"));
    EXPECT_THAT(read("text,similarity\na b,0.5\nc d,0.7\n", study).notes,
                Contains(HasSubstr(R"(kind = "regression")")));
    std::string ages = "text,label\n";
    for (int age = 18; age < 70; age += 2) {
        ages += "a," + std::to_string(age) + '\n';
    }
    EXPECT_THAT(read(ages, study).notes, Contains(HasSubstr(R"(kind = "regression")")));
}

TEST_F(LabelForms, StsbIsReadInGluesLayout) {
    const auto file = folder.write(
        "STS-B/dev.tsv", "index\tgenre\tfilename\tyear\told_index\tsource1\tsource2\tsentence1\tsentence2\tscore\n"
                         "0\tmain\tf\t2012test\t0000\tnone\tnone\tA cat sits.\tA \"cat sleeps.\t3.250\n"
                         "1\tmain\tf\t2012test\t0002\tnone\tnone\tIt rains.\tIt pours.\t5.000\n");
    const auto& task = *find_task("STS-B");
    EXPECT_EQ(locate_split(task, "eval", folder.path()), file);
    EXPECT_THAT(read_task_file(task, file, numbers).examples,
                ElementsAre(Example{"A cat sits.", "A \"cat sleeps.", "3.25"}, Example{"It rains.", "It pours.", "5"}));
}

} // namespace
} // namespace eigenscope::data
