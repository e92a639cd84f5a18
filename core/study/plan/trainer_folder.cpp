#include "core/study/plan/trainer_folder.hpp"

#include "core/base/strings.hpp"
#include "core/hub/adapter.hpp"
#include "core/hub/model.hpp"
#include "core/hub/model_hash.hpp"
#include "core/hub/sha256.hpp"
#include "core/hub/trainer_state.hpp"
#include "core/text/tokenizer.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace eigenscope::study {
namespace {

namespace fs = std::filesystem;

std::vector<int> saved_steps(const fs::path& folder, std::error_code& failure) {
    constexpr std::string_view prefix = "checkpoint-";
    std::vector<int> steps;
    for (const auto& entry : fs::directory_iterator(folder, failure)) {
        const auto name = entry.path().filename().string();
        const auto step = name.starts_with(prefix) ? parse_integer(name.substr(prefix.size())) : std::nullopt;
        if (step > 0 && entry.is_directory()) {
            steps.push_back(static_cast<int>(*step));
        }
    }
    return steps;
}

std::vector<int> checkpoint_steps(const fs::path& folder) {
    std::error_code failure;
    std::vector<int> steps = saved_steps(folder, failure);
    if (steps.empty()) {
        throw InputError("{}; name the Trainer's output_dir",
                         failure ? failure.message() : "it has no checkpoint-N folder");
    }
    std::ranges::sort(steps);
    // A Trainer writes its state after the weights, so the newest checkpoint may be incomplete.
    if (steps.size() > 1 &&
        !fs::exists(folder / fmt::format("checkpoint-{}", steps.back()) / hub::trainer_state_name)) {
        steps.pop_back();
    }
    return steps;
}

/// Returns an empty string for a folder without weights.
std::string weights_hash(const fs::path& folder, const Progress& progress) {
    std::string hashes;
    try {
        for (const auto& file : hub::weight_files(folder)) {
            hashes += hub::sha256_of_file(file, progress);
        }
    } catch (const InputError&) {
        return {};
    }
    return hashes;
}

void end_at(TrainerFolder& opened, int step, bool at_top = false) {
    std::erase_if(opened.source.steps, [&](int other) { return other >= step; });
    opened.source.steps.push_back(step);
    opened.source.top_step = at_top ? step : 0;
    opened.total_steps = step;
}

void end_as_asked(TrainerFolder& opened, const std::string& checkpoint, const hub::TrainerState& state) {
    const auto& steps = opened.source.steps;
    const auto step = checkpoint == "last"   ? steps.back()
                      : checkpoint == "best" ? state.best_step
                                             : parse_integer(checkpoint).value_or(0);
    if (std::ranges::count(steps, step) == 0) {
        throw InputError(R"(it has no checkpoint '{}'; use checkpoint = "last", or one of the steps {})", checkpoint,
                         fmt::join(steps, ", "));
    }
    end_at(opened, static_cast<int>(step));
}

/// The model that `save_model` left at the top of the folder shows which checkpoint was kept, and that training is
/// over.
void end_where_the_trainer_did(TrainerFolder& opened, const hub::TrainerState& state, const Progress& progress) {
    const auto& source = opened.source;
    const int last = source.steps.back();
    const bool has_other_best = state.best_step > 0 && state.best_step != last;
    const bool over = state.stopped || last >= state.max_steps;
    const auto top = has_other_best || !over ? weights_hash(source.folder, progress) : "";
    const auto is_top = [&](int step) {
        return !top.empty() && top == weights_hash(source.checkpoint_folder(step), progress);
    };
    const bool best_is_there = std::ranges::count(source.steps, state.best_step) > 0;
    if (is_top(last) || (over && (!has_other_best || (top.empty() && !best_is_there)))) {
        end_at(opened, last);
    } else if (over || (has_other_best && is_top(state.best_step))) {
        end_at(opened, state.best_step, !best_is_there);
        opened.note =
            fmt::format("The run ends at step {}, which the Trainer kept as the best on its own evaluation rows; "
                        R"(checkpoint = "last" takes step {}.)",
                        state.best_step, last);
    } else if (!top.empty()) {
        end_at(opened, state.max_steps, true);
        opened.note = fmt::format("The model at the top of the folder was taken as that of the last step, {}; "
                                  R"(checkpoint = "last" takes checkpoint-{}.)",
                                  state.max_steps, last);
    } else {
        opened.total_steps = state.max_steps;
        opened.note =
            fmt::format("The Trainer has saved step {} of {}, so the run has no final score. Run the study again "
                        R"(once it has ended, or score it as it is with checkpoint = "last".)",
                        last, state.max_steps);
    }
}

/// Returns the relative folder of the scored checkpoint's tokeniser, or else of the one saved beside the final model.
std::string own_tokenizer(const store::ImportSource& source) {
    for (const auto& place : {source.checkpoint_folder(source.steps.back()), fs::path(source.folder)}) {
        if (text::Tokenizer::is_in(place)) {
            return place.lexically_relative(source.folder);
        }
    }
    return {};
}

/// An adapter is applied to the study's model, which must therefore be the base model that the adapter names.
void check_base_of_adapter(const fs::path& saved, const PlannedModel& model, const Progress& progress) {
    const auto named = hub::has_adapter(saved) ? hub::local_base(saved) : std::nullopt;
    const fs::path own = model.reference.folder;
    if (named && model.revision.empty() && !fs::equivalent(*named, own) &&
        weights_hash(*named, progress) != weights_hash(own, progress)) {
        throw InputError("it holds an adapter of {}, whose weights are not those of {}; name the model that it started "
                         "from",
                         named->string(), model.reference.name);
    }
}

} // namespace

std::string architecture_text(const spec::ModelConfig& model) {
    return fmt::format("{} with {} of width {}", model.family, counted(model.layers, "layer"), model.hidden_size);
}

bool is_trainer_folder(const fs::path& folder) {
    std::error_code not_a_folder;
    return !saved_steps(folder, not_a_folder).empty();
}

fs::path final_checkpoint(const fs::path& folder) {
    const bool has_top = hub::has_adapter(folder) || std::ranges::any_of(hub::weight_names, [&](const char* name) {
                             return fs::exists(folder / name);
                         });
    return has_top ? folder : store::ImportSource{folder}.checkpoint_folder(checkpoint_steps(folder).back());
}

TrainerFolder open_trainer_folder(const fs::path& folder, const std::string& checkpoint, const PlannedModel& model,
                                  const Progress& progress) {
    const auto& base = model.config;
    TrainerFolder opened{.source = {folder, checkpoint_steps(folder)}};
    const auto state = hub::read_trainer_state(opened.source.checkpoint_folder(opened.source.steps.back()));
    checkpoint.empty() ? end_where_the_trainer_did(opened, state, progress) : end_as_asked(opened, checkpoint, state);
    opened.is_best = (checkpoint.empty() || checkpoint == "best") && opened.total_steps == state.best_step;
    opened.source.tokenizer = own_tokenizer(opened.source);
    check_base_of_adapter(opened.source.checkpoint_folder(opened.source.steps.back()), model, progress);

    for (const int step : opened.source.steps) {
        const auto saved = opened.source.checkpoint_folder(step);
        const auto config = spec::read_checked_config(hub::loadable_checkpoint(saved, model.reference.folder));
        if (architecture_text(config) != architecture_text(base)) {
            throw InputError("checkpoint-{} is a {}, but the base model is a {}; name the model that it started from",
                             step, architecture_text(config), architecture_text(base));
        }

        if (config.vocabulary_size > base.vocabulary_size && opened.source.tokenizer.empty()) {
            throw InputError(
                "checkpoint-{} has {} more than the base model, but no tokeniser that knows them; save the "
                "one that it was trained with into this folder, with save_pretrained",
                step, counted(config.vocabulary_size - base.vocabulary_size, "token"));
        }
        opened.config = config;
        opened.hashes[fmt::format("checkpoint-{}_sha256", step)] = hub::model_hash(saved, {}, progress);
    }

    return opened;
}

} // namespace eigenscope::study
