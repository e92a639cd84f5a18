#include "core/base/error.hpp"
#include "core/hub/sha256.hpp"
#include "core/spec/training.hpp"
#include "core/study/plan/prototype.hpp"
#include "core/study/plan/run_identity.hpp"
#include "core/study/plan/sweeps.hpp"
#include "core/study/plan/tuned_model.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <ranges>

namespace eigenscope::study {

namespace {

/// Returns an empty string unless the import's tokeniser behaves differently from the base model's. A copy that was
/// merely saved again does not count as different.
std::string tokenizer_identity(const Plan& plan, const Setup& setup, const store::ImportSource& source) {
    if (source.tokenizer.empty()) {
        return {};
    }
    const auto folder = std::filesystem::path(source.folder) / source.tokenizer;
    const text::Tokenizer own(folder);
    const auto& base = plan.models[setup.model].tokenizer;
    const auto length = static_cast<std::size_t>(plan.models[setup.model].config.max_tokens);
    const auto is_alike = [&](const store::Row& row) {
        return own.encode(row.text, row.text_pair, length) == base.encode(row.text, row.text_pair, length);
    };
    if (own.vocabulary_size() == base.vocabulary_size() &&
        std::ranges::all_of(plan.rows.rows(setup.draw.splits.at(spec::eval_split).rows), is_alike)) {
        return {};
    }
    std::string hashes;
    std::ranges::for_each(own.files(), [&](const std::string& name) { hashes += hub::sha256_of_file(folder / name); });
    return fmt::format("tokenizer={}\n", hashes);
}

Head imported_head(const TrainerFolder& folder, const ImportEntry& entry, const Setup& setup, bool embeds) {
    if (folder.source.compared) {
        return compared_head(folder.config, entry.head_labels, setup.task);
    }
    if (folder.config.head_labels.empty() && !embeds) {
        throw InputError("checkpoint-{} is not a sequence classifier", folder.source.steps.back());
    }
    return head_for(folder.config.head_labels, entry.head_labels, setup.task, false);
}

void set_up_comparison(store::RunRecord& run, const TrainerFolder& folder, const Head& head, const Setup& setup) {
    auto& configuration = run.configuration;
    if (const int length = spec::integer_of(configuration.training, "max_length"); length > folder.config.max_tokens) {
        throw InputError("it reads at most {} tokens, but max_length is {}; lower that", folder.config.max_tokens,
                         length);
    }
    // Tables measure what the head reads. With no head that is [MEAN], which any model's search uses.
    configuration.head_pooling = spec::pooling_name(head.kept ? folder.config.head_pooling : spec::Pooling::mean);
    if (setup.task.entry.columns.ignore_labels) {
        store::Split& split = configuration.task.splits.at(spec::eval_split);
        split.label_names = head.names;
        std::iota(split.output_labels.begin(), split.output_labels.end(), 0);
    }
}

std::string comparison_identity(const store::ImportSource& source) {
    std::string text = "compared\n";
    for (const auto& own : std::views::values(source.embeddings)) {
        const auto line = fmt::format("{:?} {:?} {} {} {} {}\n", own.query_prompt, own.document_prompt, own.pooling,
                                      own.normalised, own.max_length, own.modules);
        text += text.find(line) == std::string::npos ? line : "";
    }
    return text;
}

} // namespace

void add_import(Plan& plan, const Setup& setup, const ImportEntry& entry, const Progress& progress) {
    const auto model = config_of(plan, setup);
    const bool compares = !entry.tuned.empty();
    const auto folder = compares
                            ? open_tuned_model(entry, plan.models[setup.model], progress)
                            : open_trainer_folder(entry.path, entry.checkpoint, plan.models[setup.model], progress);
    const auto head = imported_head(folder, entry, setup, model.embeds);
    // Of the training keys, only those that say how to run the model apply.
    const MethodEntry plain{.name = "std", .values = {{"debias", {"none"}}}};
    const auto variant = variants_of(plan.study, setup.task.entry, plain, plan.study.models[setup.model], model, false,
                                     kept_for(plan, setup, plain))
                             .front();
    auto run = prototype_of(plan, setup, variant, head);
    std::erase_if(run.configuration.training, [](const auto& setting) {
        return setting.first != "max_length" && setting.first != "mean_padding" && setting.first != "precision" &&
               setting.first != "device" && setting.first != "follow_checkpoint";
    });
    if (compares && !model.embeds) {
        set_up_comparison(run, folder, head, setup);
    } else if (!model.embeds) {
        run.configuration.head_pooling = spec::pooling_name(folder.config.head_pooling);
    } else if (!run.configuration.task.embedding->modules.empty() || folder.source.layers > 0) {
        throw InputError("only an embedding model that pools by the mean or [CLS], with no further module, can be "
                         "imported; record its training with eigenscope.watch");
    }
    run.method = entry.method;
    run.seed = entry.seed.value_or(0);
    run.total_steps = folder.total_steps;
    run.configuration.imported = folder.source;
    run.provenance.insert(folder.hashes.begin(), folder.hashes.end());
    run.notes = {compares ? "Trained elsewhere, on rows that are not recorded here."
                          : "Imported from a Trainer folder, which does not record the rows that it was trained on."};
    using Origin = store::RunOrigin;
    run.origin = {Origin::Kind::imported, folder.is_best ? Origin::ChosenOn::unknown_rows : Origin::ChosenOn::nothing};
    for (const auto& note : {folder.note, compares && !head.kept ? head.note : ""}) {
        if (!note.empty()) {
            run.notes.push_back(note);
            progress.note(fmt::format("{}{}: {}", compares ? "" : "import ", entry.method, note));
        }
    }
    auto identity =
        fmt::format("{}imported={}\nmethod={}\nmax_length={}\nprecision={}\n{}", data_identity(run.configuration.task),
                    folder.hashes, entry.method, spec::integer_of(variant.training, "max_length"),
                    spec::choice_of(variant.training, "precision"),
                    spec::flag_of(variant.training, "mean_padding") ? "mean_padding\n" : "");
    identity += tokenizer_identity(plan, setup, folder.source);
    if (const auto& embedding = run.configuration.task.embedding) {
        identity += fmt::format("query_length={}\n", embedding->query_length);
    }
    identity +=
        spec::follows_checkpoint(run.configuration.training) || !spec::is_plain_decoder_or_encoder(folder.config)
            ? "follow_checkpoint\n"
            : "";
    identity += folder.total_steps > folder.source.steps.back() ? "unfinished\n" : "";
    identity += compares ? comparison_identity(folder.source) : "";
    auto trial = make_trial(plan, setup, variant, std::move(run), identity);
    const auto series = compares ? entry.method : entry.method + " (imported)";
    plan.sweeps.push_back({setup.model, setup.condition, series, series, {std::move(trial)}, Role::imported});
}

} // namespace eigenscope::study
