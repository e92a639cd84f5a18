#include "widgets/views/view_state.hpp"

#include "core/base/random.hpp"
#include "widgets/explore/quantities.hpp"

#include <algorithm>

namespace eigenscope::widgets {
namespace {

/// The study that is training, or else the one whose runs changed last.
std::string liveliest_study(const Contents& contents) {
    std::string name;
    std::pair<bool, std::int64_t> best{false, -1};
    for (const store::StudyRecord& study : contents.studies) {
        for (const store::StudyRun& run : study.runs) {
            const RunState& state = contents.run(run.id);
            if (const std::pair own{state.record->status == store::Status::running, state.record_stamp}; own > best) {
                best = own;
                name = study.name;
            }
        }
    }
    return name;
}

} // namespace

ViewState::ViewState(const store::Workspace& workspace, std::shared_ptr<const Contents> contents,
                     const std::filesystem::path& program)
    : source_{std::make_shared<Library>(workspace, program.parent_path() / "eigenscope-engine"), std::move(contents)} {
    settle();
}

void ViewState::settle() {
    Scope& scope = source_.scope;
    if (const auto* awaited = contents().find_study(awaited_study_); awaited != nullptr && !awaited->runs.empty()) {
        scope = {std::exchange(awaited_study_, {})};
    }
    if (study() == nullptr || study()->runs.empty()) {
        scope = {liveliest_study(contents())};
    }
    if (study() != nullptr && std::ranges::count(study()->conditions, scope.condition, condition_key) == 0) {
        scope.condition = condition_key(study()->conditions.at(study()->runs.front().condition));
    }
    groups_ = groups_of(contents(), scope);
    if (const store::RunRecord* run = first_run();
        run != nullptr && !run->configuration.task.splits.contains(split())) {
        view_.split = "eval";
    }
    std::erase_if(chosen_runs_, [&](const std::string& id) {
        return study() == nullptr || std::ranges::count(study()->runs, id, &store::StudyRun::id) == 0;
    });
    Q_EMIT changed();
}

const store::RunRecord* ViewState::first_run() const {
    return groups_.empty() ? nullptr : &source_.record(groups_.front().runs.front());
}

void ViewState::set_contents(std::shared_ptr<const Contents> contents) {
    if (contents != source_.contents) {
        source_.contents = std::move(contents);
        settle();
    }
}

void ViewState::set_scope(Scope scope) {
    if (scope.study != source_.scope.study || scope.condition != source_.scope.condition) {
        view_.step = last_step;
        select({});
    }
    source_.scope = std::move(scope);
    settle();
}

void ViewState::await_study(const std::string& name) {
    awaited_study_ = name;
    settle();
}

void ViewState::set_step(int step) {
    if (std::exchange(view_.step, step) != step) {
        Q_EMIT changed();
    }
}

void ViewState::set_split(std::string split) {
    view_.split = std::move(split);
    select({});
    Q_EMIT changed();
}

void ViewState::set_pooling(std::string pooling) {
    view_.pooling = std::move(pooling);
    Q_EMIT changed();
}

PanelRecipe ViewState::resolved(PanelRecipe recipe) const {
    if (recipe.step == last_step && (recipe.kind == "map" || recipe.kind == "spectrum")) {
        recipe.step = step();
    }
    recipe.split = recipe.split.empty() ? split() : recipe.split;
    recipe.pooling = recipe.pooling.empty() ? pooling() : recipe.pooling;
    return recipe;
}

std::uint64_t ViewState::stamp_of(const PanelRecipe& recipe) const {
    const auto quantity = std::ranges::find(quantities(), recipe.quantity, &Quantity::key);
    const bool from_events = recipe.quantity == "batches" || (quantity != quantities().end() && quantity->read);
    std::uint64_t stamp = contents().studies_stamp;
    const auto add = [&](const std::string& id) {
        if (const auto run = contents().runs.find(id); run != contents().runs.end()) {
            stamp = derive_seed(stamp, id, from_events ? run->second.events_stamp : run->second.snapshots_stamp);
            const store::RunRecord& record = *run->second.record;
            // A curve marks the first, and the second says that there are weights to map from.
            stamp += record.non_finite_step + (record.status == store::Status::finished ? 1 : 0);
        }
    };
    add(recipe.run);
    add(recipe.minus);
    if (recipe.kind != "map") {
        for (const Group& group : groups_) {
            std::ranges::for_each(group.runs, add);
        }
    }
    return stamp;
}

void ViewState::select(Selection selection) {
    const bool any = std::ranges::find(selection.examples, true) != selection.examples.end();
    selection_ = any ? std::move(selection) : Selection();
    Q_EMIT selection_changed();
}

void ViewState::choose_runs(std::vector<std::string> ids) {
    if (ids != chosen_runs_) {
        chosen_runs_ = std::move(ids);
        Q_EMIT chosen_runs_changed();
    }
}

} // namespace eigenscope::widgets
