#include "core/run/models/model_source.hpp"

#include "core/evaluation/interpolation.hpp"
#include "core/hub/adapter.hpp"
#include "core/hub/model.hpp"
#include "core/run/models/model_check.hpp"
#include "core/run/models/starting_model.hpp"
#include "core/run/training/checkpoints.hpp"
#include "core/spec/methods.hpp"
#include "core/spec/training.hpp"
#include "core/store/mirror.hpp"
#include "core/text/exporting.hpp"

#include <cmath>

namespace eigenscope::run {

namespace fs = std::filesystem;

namespace {

/// As in `transformers`, problem_type decides. Without it, a head with a single output is a regression head.
const analysis::TaskKind& kind_of_head(const spec::ModelConfig& config) {
    for (const auto* kind : analysis::task_kinds()) {
        const bool fits = kind->single_output.empty() == (config.head_labels.size() != 1);
        if (kind->has(spec::Capability::scored_from_vectors)) {
            continue;
        }
        if (config.problem_type.empty() ? fits : kind->problem_type == config.problem_type) {
            return *kind;
        }
    }
    return analysis::find_task_kind({});
}

/// An imported model is always read as its checkpoint's files describe it.
bool follows_trained(const store::RunConfiguration& configuration) {
    return configuration.imported || spec::follows_checkpoint(configuration.training);
}

} // namespace

std::string engine_method(const store::RunRecord& run) {
    return run.configuration.task.predicts || !spec::find_method(run.method).debias.empty() ? "std" : run.method;
}

fs::path tokenizer_folder(const store::Workspace& workspace, const store::RunConfiguration& configuration) {
    const auto& source = configuration.imported;
    return source && !source->tokenizer.empty() ? fs::path(source->folder) / source->tokenizer
                                                : workspace.model_folder(configuration.model);
}

text::Tokenizer tokenizer_at_step(const store::Workspace& workspace, const store::RunConfiguration& configuration,
                                  int step) {
    return step == 0 ? text::Tokenizer(workspace.model_folder(configuration.model),
                                       spec::follows_checkpoint(configuration.training))
                     : text::Tokenizer(tokenizer_folder(workspace, configuration), follows_trained(configuration));
}

std::unique_ptr<train::LoadedModel> load_run_model(const store::Workspace& workspace, const store::RunRecord& run,
                                                   const std::string& device, const std::string& precision) {
    const auto& configuration = run.configuration;
    check_model_copy(workspace, run);
    if (const auto& source = configuration.imported) {
        check_imported(run, source->steps.back(), {});
        return std::make_unique<train::LoadedModel>(
            hub::loadable_checkpoint(source->checkpoint_folder(source->steps.back()), configuration.model.folder),
            device, precision);
    }
    if (run.is_recorded()) {
        throw InputError(
            "the run {} was recorded from another program, which has its weights; name that model's folder", run.id);
    }
    const auto path = workspace.run(run.id).checkpoint_path();
    if (!fs::exists(path)) {
        if (store::read_mirror(workspace.path())) {
            throw InputError("this copy has no weights of the run {}; once it has finished, `eigenscope fetch` or the "
                             "window's Fetch weights brings them",
                             run.id);
        }
        throw InputError(
            "the run {} has no weights: {}", run.id,
            run.status == store::Status::finished
                ? R"(its study did not keep them. Delete the run and run it with [storage] weights = "all")"
                : "it has not finished");
    }
    return load_run_model(workspace, run, *open_checkpoint(path, run), device, precision);
}

std::unique_ptr<train::LoadedModel> load_run_model(const store::Workspace& workspace, const store::RunRecord& run,
                                                   const spec::TensorSource& checkpoint, const std::string& device,
                                                   const std::string& precision) {
    const auto& configuration = run.configuration;
    const auto folder = workspace.model_folder(configuration.model);
    const train::TrainedWeights weights{&checkpoint,
                                        configuration.task.head_outputs(),
                                        engine_method(run),
                                        configuration.parameters,
                                        configuration.with,
                                        spec::stated_head_pooling(configuration.training),
                                        follows_trained(configuration)};
    return std::make_unique<train::LoadedModel>(folder, weights, device, precision);
}

std::unique_ptr<train::LoadedModel> model_at_step(const store::Workspace& workspace, const store::RunRecord& run,
                                                  int step, const std::string& device) {
    const std::string& precision = spec::choice_of(run.configuration.training, "precision");
    if (step == 0) {
        const std::string& folder = run.configuration.model.folder;
        check_pretrained(workspace, run, tokenizer_at_step(workspace, run.configuration, 0), {});
        return std::make_unique<train::LoadedModel>(folder, device, precision,
                                                    spec::stated_head_pooling(run.configuration.training),
                                                    spec::follows_checkpoint(run.configuration.training));
    }
    if (run.status != store::Status::finished || step != run.total_steps) {
        throw InputError("only step 0 and the last step of a finished run have weights, not step {}", step);
    }
    return load_run_model(workspace, run, device, precision);
}

ModelSource::ModelSource(const std::string& name, const std::string& device, const std::string& precision,
                         const Progress& progress) {
    if (const store::RunFolder run_folder(name); run_folder.exists()) {
        const auto workspace = store::Workspace::of_run(name);
        const auto run = run_folder.read();
        run_folder_ = name;
        model_ = load_run_model(workspace, run, device, precision);
        folder_ = workspace.model_folder(run.configuration.model);
        tokenizer_folder_ = tokenizer_folder(workspace, run.configuration);
        checkpoint_folder_ = run.configuration.model.folder;
        embedding_ = run.configuration.task.embedding;
        if (!embedding_ && (run.configuration.task.keeps_head || run.total_steps > 0)) {
            outputs_ = run.configuration.task.outputs;
        }
        kind_ = &store::kind_of(run.configuration.task);
        follows_checkpoint_ = follows_trained(run.configuration);
        run_length_ = spec::integer_of(run.configuration.training, "max_length");
        if (const auto& columns = run.configuration.task.text_columns; !columns.empty()) {
            reads_pairs_ = columns.size() == 2;
        } else {
            reads_pairs_ = workspace.read_rows(run.configuration.task.splits.at(spec::eval_split).rows)
                               .at(0)
                               .text_pair.has_value();
        }
        if (run.status != store::Status::finished) {
            progress.note(fmt::format("the run is {}, so these are the weights of its last checkpoint",
                                      store::status_name(run.status)));
        }
    } else {
        folder_ = tokenizer_folder_ = checkpoint_folder_ =
            hub::resolve_model(name, hub::Need::weights, progress).folder;
        const auto config = spec::read_checked_config(folder_);
        outputs_ = config.head_labels;
        states_kind_ = outputs_.size() < 2 || !config.problem_type.empty();
        kind_ = &kind_of_head(config);
        model_ = train::LoadedModel::for_inference(folder_, device, precision);
    }
}

void ModelSource::take_kind(const analysis::TaskKind& kind) {
    if (run_length_ > 0 && &kind != kind_) {
        throw InputError("the run's task is {}, not {}; leave out --kind", kind_->name, kind.name);
    }
    if (kind.has(spec::Capability::class_predictions) && outputs_.size() == 1) {
        throw InputError("the head has one output, and so no classes to choose among; --kind multi-label gives that "
                         "output's probability");
    }
    kind_ = &kind;
    states_kind_ = true;
}

int ModelSource::usual_length() const {
    const std::size_t longest = model_->longest_row();
    return run_length_ > 0 ? run_length_
                           : static_cast<int>(std::min(
                                 longest, text::Tokenizer(tokenizer_folder_).stated_length().value_or(longest)));
}

text::Tokenizer ModelSource::tokenizer(int max_length, const Progress& progress) const {
    spec::resolve(spec::training_parameters(spec::read_model_config(folder_)), {{"max_length", max_length}});
    text::Tokenizer own(tokenizer_folder_, follows_checkpoint_);
    for (const auto& note : own.notes()) {
        progress.note(note);
    }
    return own;
}

std::optional<spec::SentenceModel> ModelSource::sentence_model(const Progress& progress) const {
    if (embedding_ && !fs::exists(checkpoint_folder_ / "config.json")) {
        throw InputError("the pre-trained model, whose files say how texts are pooled, is no longer in {}; run the "
                         "study again to find it",
                         checkpoint_folder_.string());
    }
    if (!fs::exists(checkpoint_folder_ / "config.json")) {
        progress.note(
            fmt::format("The pre-trained model is no longer in {}, so any sentence-transformers modules that it "
                        "had are left out.",
                        checkpoint_folder_.string()));
        return std::nullopt;
    }
    auto model = spec::read_sentence_model(checkpoint_folder_, spec::read_model_config(folder_));
    if (embedding_) {
        model.max_length = embedding_->max_length;
        model.default_prompt =
            kind_->has(spec::Capability::documents) ? model.default_prompt : embedding_->query_prompt;
    }
    return model;
}

std::map<std::string, std::string> ModelSource::sentence_files(const spec::SentenceModel& model) const {
    const auto config = spec::read_model_config(folder_);
    auto files = spec::sentence_files(model, config);
    std::map<std::string, std::string> prompts;
    if (model.default_prompt != spec::read_sentence_model(checkpoint_folder_, config).default_prompt) {
        prompts["default"] = model.default_prompt;
    } else if (embedding_ && kind_->has(spec::Capability::documents) &&
               (embedding_->query_prompt != model.query_prompt ||
                embedding_->document_prompt != model.document_prompt)) {
        prompts = {{"query", embedding_->query_prompt}, {"document", embedding_->document_prompt}};
    }
    spec::set_sentence_prompts(files, prompts);
    return files;
}

void ModelSource::mix_with_pretrained(double mix, const Progress& progress) {
    if (run_folder_.empty()) {
        throw InputError("only a run's weights can be mixed, since its record names the pre-trained model");
    }
    if (std::isnan(mix)) {
        throw InputError("--mix must be a number from 0 to 1");
    }
    const auto run = store::RunFolder(run_folder_).read();
    // WiSE-FT mixes its weights only when it finishes.
    const double own = run.status == store::Status::finished ? evaluation::own_mix(run) : 1;
    with_starting_model(store::Workspace::of_run(run_folder_), run, progress,
                        [&](const train::LoadedModel& start) { model_->move_towards(start, mix / own); });
}

void ModelSource::export_to(const fs::path& folder, const Progress& progress) const {
    if (outputs_.empty() && !embedding_) {
        throw InputError("the model has no trained head, so there is no classifier to export");
    }
    if (fs::exists(folder) && (!fs::is_directory(folder) || !fs::is_empty(folder))) {
        throw InputError("{} exists and is not an empty folder; name another, so that nothing is overwritten",
                         folder.string());
    }
    const auto sentences = sentence_model(progress);
    fs::create_directories(folder);
    const auto own = text::export_tokenizer(tokenizer_folder_, follows_checkpoint_, run_length_);
    if (embedding_) {
        model_->export_encoder(folder, checkpoint_folder_);
    }
    const bool has_stock_class =
        embedding_ ||
        model_->export_to(folder, outputs_, kind_->problem_type,
                          text::Tokenizer(tokenizer_folder_, follows_checkpoint_).final_id().value_or(-1));
    std::ranges::for_each(own.notes, [&](const std::string& note) { progress.note(note); });
    for (const auto& [name, content] : own.files) {
        write_file(folder / name, content);
        // An adapter's base model is loaded as a model of its own.
        if (fs::exists(folder / "base")) {
            write_file(folder / "base" / name, content);
        }
    }
    if (!has_stock_class) {
        progress.note("sentence-transformers cannot load an adapter or a class of its own, so it gets no files.");
    } else if (sentences) {
        for (const auto& [name, content] : sentence_files(*sentences)) {
            write_file(folder / name, content);
        }
    }
}

} // namespace eigenscope::run
