#pragma once

#include "tests/support/fixtures.hpp"

#include <string>

namespace eigenscope::test {

/// A scratch folder with what tests/reference/workbench.py makes: model/, train.tsv and eval.tsv (bad or good),
/// topic-train.jsonl and topic-eval.jsonl (three classes), and trainer/.
class Workbench : public ScratchFolder {
public:
    Workbench() {
        std::filesystem::copy(reference_folder("workbench"), path(), std::filesystem::copy_options::recursive);
    }
};

/// The parts of a study of the workbench's model and its two-class task.
struct StudyParts {
    std::string top = "seeds = [1]";
    std::string task;
    std::string training = "epochs = 2\nlearning_rate = 3e-3";
    std::string methods = "[[method]]\nname = 'std'";

    std::string text() const {
        return "name = 'test'\nmodel = 'model'\n" + top + "\n[[task]]\nname = 'mood'\ntrain = 'train.tsv'\n" +
               "eval = 'eval.tsv'\n" + task + "\n[training]\n" + training + '\n' + methods + '\n';
    }
};

} // namespace eigenscope::test
