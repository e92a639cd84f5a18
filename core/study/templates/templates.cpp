#include "core/study/templates/templates.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/spec/methods.hpp"
#include "core/spec/paper_tasks.hpp"
#include "core/study/file/study_file.hpp"

#include <algorithm>

// The experiments of the two papers. Table numbers are the REPINA paper's. They share their tasks and methods, so they
// are built here rather than kept as two dozen files that repeat each other.
namespace eigenscope::study {
namespace {

using Names = std::vector<std::string>;

/// What an experiment looks like at the paper's scale, or at a laptop's.
class Scale {
public:
    explicit Scale(bool paper) : paper_(paper) {}

    template <typename Item>
    Item pick(const Item& at_paper, const Item& at_laptop) const {
        return paper_ ? at_paper : at_laptop;
    }

    Names all_tasks() const {
        Names names;
        for (const auto& task : spec::paper_tasks()) {
            names.emplace_back(task.name);
        }
        return pick<Names>(names, {"rte", "mrpc", "sst2"});
    }

    /// Returns the method with the paper's grids. At a laptop's scale it gets each grid's two ends.
    MethodEntry method(const std::string& name) const {
        MethodEntry entry{.name = name};
        const auto parameters = spec::find_method(name).parameters({.layers = layers()});
        // The paper leaves open whether REPINA sums or averages over dimensions, so held-out rows decide.
        if (std::ranges::count(parameters, "reduction", &spec::Parameter::name) > 0) {
            entry.values = {{"pooling", {"cls"}}, {"reduction", {"sum", "mean"}}};
        }
        for (const auto& parameter : parameters) {
            if (const auto& grid = parameter.paper_grid; !grid.empty()) {
                entry.values[parameter.name] = pick(grid, {grid.front(), grid.back()});
            }
        }
        return entry;
    }

    StudyFile study(const Names& tasks, const Names& methods) const {
        StudyFile study{
            .models = {pick<std::string>("google-bert/bert-large-uncased", "sentence-transformers/all-MiniLM-L6-v2")},
            .seeds = pick<std::vector<std::int64_t>>({1, 2, 3, 4, 5}, {1, 2, 3}),
            .select_seeds = {1},
            .storage = {{"weights", "none"}}};
        if (!paper_) {
            study.training["learning_rate"] = {1e-4};
        }
        for (const auto& name : tasks) {
            study.tasks.push_back(task(name));
        }
        for (const auto& name : methods) {
            study.methods.push_back(method(name));
        }
        return study;
    }

    int layers() const { return pick(24, 6); }

private:
    TaskEntry task(const std::string& name) const {
        TaskEntry entry{.name = name};
        // Reviews are mostly longer than the default of 128 tokens. The paper gives no lengths.
        if (name == "imdb" || name.starts_with("yelp") || name.starts_with("amazon")) {
            entry.training["max_length"] = {pick(512, 256)};
        }
        if (!paper_) {
            entry.train_size = {250};
            entry.holdout_size = 250;
        } else if (const auto* known = spec::find_paper_task(name)) {
            entry.failure_threshold = "paper";
            entry.holdout_size = known->holdout_size > 0 ? std::optional(known->holdout_size) : std::nullopt;
            entry.training["batch_size"] = {known->batch_size};
        } else {
            entry.training["batch_size"] = {1};
        }
        return entry;
    }

    bool paper_;
};

const Names seven_methods = {"std", "da", "wc", "reinit", "r3f", "repina-i", "repina-mlp"};

StudyFile with_sizes(StudyFile study, const std::vector<std::int64_t>& sizes) {
    for (auto& task : study.tasks) {
        task.train_size = sizes;
    }
    return study;
}

StudyFile main_comparison(const Scale& scale) {
    auto study = scale.study(scale.all_tasks(), seven_methods);
    study.successful_seeds = std::ssize(study.seeds);
    return study;
}

StudyFile parameter_efficient(const Scale& scale) {
    auto study = scale.study(scale.pick<Names>({"sst2", "mrpc", "cola", "rte"}, {"sst2", "mrpc"}),
                             {"prompt", "prefix", "lora", "repina-mlp"});
    study.baseline = "repina-mlp";
    return study;
}

StudyFile out_of_distribution(const Scale& scale) {
    auto study = scale.study({"imdb", "sst2", "yelp5", "amazon5"}, {"std", "repina-i"});
    for (std::size_t index = 0; index < study.tasks.size(); ++index) {
        auto& task = study.tasks[index];
        task.train_size.clear();
        task.per_class = {scale.pick(200, 50)};
        task.eval_size = scale.pick<std::optional<std::int64_t>>(std::nullopt, 500);
        const auto& partner = study.tasks[index ^ 1].name;
        task.splits[partner].task = partner;
    }
    return study;
}

StudyFile label_noise(const Scale& scale) {
    auto study = scale.study(scale.all_tasks(), scale.pick<Names>(seven_methods, {"std", "repina-i", "repina-mlp"}));
    for (auto& task : study.tasks) {
        task.label_noise = scale.pick<std::vector<double>>({0, 0.05, 0.1, 0.2, 0.3}, {0, 0.1, 0.3});
    }
    return study;
}

StudyFile few_shot(const Scale& scale) {
    return with_sizes(main_comparison(scale), scale.pick<std::vector<std::int64_t>>({250, 500, 1000}, {100, 250}));
}

StudyFile probing(const Scale& scale) {
    auto study = scale.study(scale.all_tasks(), scale.pick<Names>(seven_methods, {"std", "repina-i", "repina-mlp"}));
    study.probe = true;
    study.trained_probe = true;
    study.probe_train_size = scale.pick(10'000, 500);
    const Names only_probed = scale.pick<Names>({"sst2", "mrpc", "cola", "yelp", "chemprot"}, {});
    for (auto& task : study.tasks) {
        task.fine_tune = std::ranges::count(only_probed, task.name) == 0;
    }
    return study;
}

StudyFile mlp_depth(const Scale& scale) {
    auto study = scale.study(scale.all_tasks(), {"repina-mlp"});
    study.methods[0].values["depth"] = {1, 2};
    study.select = {"lambda", "reduction"};
    return study;
}

StudyFile regularised_layer(const Scale& scale) {
    auto study = with_sizes(scale.study(scale.all_tasks(), {"std", "repina-i"}), {scale.pick(500, 250)});
    study.methods[1].values["layer"] = scale.pick<std::vector<spec::Value>>({5, 10, 20, 24}, {1, 5, 6});
    study.select = {"lambda", "reduction"};
    return study;
}

StudyFile training_search(const Scale& scale) {
    auto study = scale.study(scale.pick<Names>({"qqp", "rte", "cola", "mrpc"}, {"mrpc"}),
                             scale.pick<Names>(seven_methods, {"std", "repina-i"}));
    study.training = scale.pick<Grid>({{"learning_rate", {5e-6, 1e-5, 2e-5, 4e-5}}, {"epochs", {5, 10}}},
                                      {{"learning_rate", {5e-5, 1e-4}}, {"epochs", {3, 5}}});
    study.methods.insert(study.methods.begin() + 1, {.name = "std",
                                                     .title = "DR",
                                                     .values = scale.pick<Grid>({{"dropout", {0.05, 0.1, 0.2, 0.4}}},
                                                                                {{"dropout", {0.05, 0.2}}})});
    return study;
}

StudyFile roberta(const Scale& scale) {
    auto study = scale.study(scale.pick<Names>({"mrpc", "rte", "cola"}, {"mrpc"}), {"std", "repina-i"});
    study.models = {"FacebookAI/roberta-base"};
    study.seeds = {1, 2, 3};
    study.training = {{"epochs", {scale.pick(10, 3)}}, {"learning_rate", {scale.pick(1e-5, 2e-5)}}};
    study.methods[1].values["lambda"] = {0.01};
    study.methods[1].values.erase("layer");
    return study;
}

StudyFile contrastive(const Scale& scale) {
    const auto tasks = scale.pick<Names>(
        {"qnli", "sst2", "qqp", "scitail", "mnli", "imdb", "rte", "mrpc", "cola", "chemprot"}, {"sst2", "mrpc"});
    auto study = with_sizes(scale.study(tasks, {"std", "scl", "repina-i", "repina-mlp"}), {250});
    study.methods[1].values["against"] = {"centres"};
    return study;
}

/// Returns a study of MNLI with HANS as a further split, and the decoupling paper's training settings.
StudyFile mnli_and_hans(const Scale& scale, const Names& methods) {
    auto study = scale.study({}, methods);
    study.seeds = scale.pick<std::vector<std::int64_t>>({1, 2, 3}, {1, 2});
    study.select_seeds.clear();
    study.direct_probe = true;
    study.training = {{"epochs", {3}}, {"batch_size", {32}}, {"weight_decay", {0.01}}};
    const auto size = scale.pick<std::optional<std::int64_t>>(std::nullopt, 2000);
    study.tasks = {{.name = "mnli",
                    .metric = "accuracy",
                    .train_size = {scale.pick(0, 4000)},
                    .holdout_size = 0,
                    .eval_size = size,
                    .splits = {{"hans",
                                {.task = "hans",
                                 .label_map = {{"neutral", "non-entailment"}, {"contradiction", "non-entailment"}},
                                 .size = size}}}}};
    return study;
}

StudyFile decoupling(const Scale& scale) {
    auto study = mnli_and_hans(scale, {"std", "reweight", "poe"});
    study.models = scale.pick<Names>({"google-bert/bert-base-uncased", "FacebookAI/roberta-base"}, study.models);
    study.decouple = true;
    study.retrain_learning_rate = scale.pick<std::optional<double>>(5e-5, std::nullopt);
    study.training["learning_rate"] =
        scale.pick<std::vector<spec::Value>>({1e-5, 2e-5, 3e-5, 4e-5, 5e-5}, {5e-5, 1e-4});
    study.methods[2].values["epochs"] = {6};
    return study;
}

/// The paper names no checkpoints. Those whose published MNLI scores match the paper's are only scored; the rest are
/// tuned.
StudyFile ten_models(const Scale& scale) {
    auto study = mnli_and_hans(scale, {"std", "std"});
    auto& scored = study.methods[0];
    auto& tuned = study.methods[1];
    scored.models =
        scale.pick<Names>({"microsoft/deberta-base-mnli", "valhalla/distilbart-mnli-12-9",
                           "FacebookAI/roberta-large-mnli", "microsoft/deberta-large-mnli", "facebook/bart-large-mnli"},
                          {"facebook/bart-large-mnli"});
    scored.values["epochs"] = {0};
    tuned.models = scale.pick<Names>({"google-bert/bert-base-uncased", "FacebookAI/roberta-base",
                                      "google/electra-base-discriminator", "google-bert/bert-large-uncased",
                                      "google/electra-large-discriminator"},
                                     study.models);
    study.models = tuned.models;
    std::ranges::copy(scored.models, std::back_inserter(study.models));
    study.seeds = {1};
    study.training["learning_rate"] = {scale.pick(5e-5, 1e-4)};
    study.training["mean_padding"] = {true};
    study.tasks[0].eval_size = study.tasks[0].splits["hans"].size =
        scale.pick<std::optional<std::int64_t>>(std::nullopt, 300);
    return study;
}

struct Experiment {
    std::string_view name;
    std::string_view summary;
    StudyFile (*make)(const Scale&);
};

constexpr auto experiments = std::to_array<Experiment>({
    {"main", "Seven methods: scores, stability, diversity, wins and time (Figure 3; Tables 1, 9, 18, 21, 30 to 33)",
     main_comparison},
    {"parameter-efficient", "REPINA-MLP against prompts, prefixes and LoRA (Table 4)", parameter_efficient},
    {"out-of-distribution", "Trained on one sentiment task, scored on another (Table 5)", out_of_distribution},
    {"label-noise", "Flipped training labels (Table 6)", label_noise},
    {"few-shot", "Small training sets, by average rank (Tables 7, 19, 20)", few_shot},
    {"probing", "A linear head for every other task on the frozen encoder (Table 8)", probing},
    {"mlp-depth", "The depth of REPINA-MLP's network (Table 12)", mlp_depth},
    {"layer", "The layer that REPINA-I regularises (Tables 13, 14)", regularised_layer},
    {"training-search", "A search over learning rate, epochs and dropout as well (Table 15)", training_search},
    {"roberta", "REPINA-I on RoBERTa-base (Table 16)", roberta},
    {"contrastive", "REPINA against memory-efficient supervised contrastive learning (Table 17)", contrastive},
    {"decoupling", "The decoupling paper: MNLI and HANS, debiasing, retrained heads and DirectProbe", decoupling},
    {"decoupling-models", "The decoupling paper's ten models on MNLI and HANS: clusters and label centres", ten_models},
});

} // namespace

const std::vector<Template>& templates() {
    static const auto all = [] {
        std::vector<Template> list;
        for (const auto& experiment : experiments) {
            for (const bool paper : {true, false}) {
                auto study = experiment.make(Scale(paper));
                study.training["head_start"] = {"transformers"};
                study.name = fmt::format("{}{}", experiment.name, paper ? "" : "-laptop");
                const auto summary = fmt::format("{}{}", experiment.summary, paper ? "" : ", for a laptop");
                list.push_back({study.name, summary,
                                fmt::format("# {}\n# Tasks are downloaded; data_folder = \"DIR\" takes them from a "
                                            "GLUE folder instead.\n{}",
                                            summary, study_file_text(study))});
            }
        }
        return list;
    }();
    return all;
}

const Template& find_template(std::string_view name) {
    Names names;
    for (const auto& known : templates()) {
        if (known.name == name) {
            return known;
        }
        names.push_back(known.name);
    }
    throw InputError("{}", unknown_name_message("template", name, names));
}

} // namespace eigenscope::study
