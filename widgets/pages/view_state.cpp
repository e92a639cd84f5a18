#include "widgets/pages/view_state.hpp"

#include "core/base/random.hpp"
#include "core/results/query/quantities.hpp"
#include "core/results/recipes/region_names.hpp"
#include "core/spec/splits.hpp"

#include <algorithm>

namespace eigenscope::widgets {
namespace {

/// The study that is training, or else the one whose runs changed last.
std::string most_active_study(const results::Contents& contents) {
    std::string name;
    std::pair<bool, std::int64_t> best{false, -1};
    for (const store::StudyRecord& study : contents.studies) {
        for (const store::StudyRun& run : study.runs) {
            const results::StoredRun& state = contents.run(run.id);
            if (const std::pair own{state.record->status == store::Status::running, state.record_stamp}; own > best) {
                best = own;
                name = study.name;
            }
        }
    }
    return name;
}

} // namespace

ViewState::ViewState(const store::Workspace& workspace, std::shared_ptr<const results::Contents> contents,
                     const std::filesystem::path& program)
    : source_{std::make_shared<results::SnapshotCache>(workspace), std::move(contents)},
      inference_(std::make_shared<launch::Inference>(workspace, program.parent_path() / "eigenscope-engine")) {
    settle();
}

void ViewState::settle() {
    results::RunSelection& selection = source_.selection;
    if (const auto* awaited = contents().find_study(awaited_study_); awaited != nullptr && !awaited->runs.empty()) {
        selection = {std::exchange(awaited_study_, {})};
    }
    if (study() == nullptr || study()->runs.empty()) {
        selection = {most_active_study(contents())};
    }
    if (study() != nullptr &&
        std::ranges::count(study()->conditions, selection.condition, results::condition_key) == 0) {
        selection.condition = results::condition_key(study()->conditions.at(study()->runs.front().condition));
    }
    groups_ = results::groups_of(contents(), selection);
    follow_suggested_pooling();
    if (const store::RunRecord* run = first_run();
        run != nullptr && !run->configuration.task.splits.contains(split())) {
        view_.split = spec::eval_split;
    }
    std::erase_if(chosen_runs_, [&](const std::string& id) {
        return study() == nullptr || std::ranges::count(study()->runs, id, &store::StudyRun::id) == 0;
    });
    Q_EMIT changed();
}

const store::RunRecord* ViewState::first_run() const {
    return groups_.empty() ? nullptr : &source_.record(groups_.front().runs.front());
}

void ViewState::set_contents(std::shared_ptr<const results::Contents> contents) {
    if (contents != source_.contents) {
        source_.contents = std::move(contents);
        settle();
    }
}

void ViewState::select_runs(results::RunSelection selection) {
    if (selection.study != source_.selection.study || selection.condition != source_.selection.condition) {
        view_.step = results::last_step;
        select({});
    }
    source_.selection = std::move(selection);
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
    pooling_picked_ = true;
    view_.pooling = std::move(pooling);
    Q_EMIT changed();
}

void ViewState::suggest_pooling(std::string pooling) {
    suggested_pooling_ = std::move(pooling);
    if (follow_suggested_pooling()) {
        Q_EMIT changed();
    }
}

bool ViewState::follow_suggested_pooling() {
    const std::string wanted =
        suggested_pooling_.empty()
            ? spec::pooling_name(results::shown_pooling_of(results::records_of(contents(), groups_)))
            : suggested_pooling_;
    return !pooling_picked_ && std::exchange(view_.pooling, wanted) != wanted;
}

void ViewState::open(const results::View& view) {
    select_runs(view.selection);
    set_split(view.panel.split.empty() ? spec::eval_split : view.panel.split);
    set_step(view.panel.step);
    choose_runs(view.runs);
    Q_EMIT view_requested(view);
    // The pooling is set last, to override the page's own suggestion.
    if (!view.panel.pooling.empty()) {
        view_.pooling = view.panel.pooling;
        Q_EMIT changed();
    }
}

std::uint64_t ViewState::results_stamp() const {
    std::uint64_t stamp = derive_seed(contents().studies_stamp, source_.selection.study);
    for (const store::StudyRun& run : study() != nullptr ? study()->runs : std::vector<store::StudyRun>()) {
        const results::StoredRun& own = contents().run(run.id);
        stamp = derive_seed(stamp, run.id, own.record_stamp + own.damage.size());
    }
    return stamp;
}

results::PanelSpec ViewState::resolved(results::PanelSpec spec) const {
    if (spec.step == results::last_step &&
        (spec.kind == "map" || spec.kind == "spectrum" || spec.kind == "cosines" || spec.kind == "profile")) {
        spec.step = step();
    }
    spec.split = spec.split.empty() ? split() : spec.split;
    spec.pooling = spec.pooling.empty() ? pooling() : spec.pooling;
    return spec;
}

std::uint64_t ViewState::stamp_of(const results::PanelSpec& spec) const {
    const auto quantity = std::ranges::find(results::quantities(), spec.quantity, &results::Quantity::name);
    const bool from_events =
        spec.quantity == "batches" || spec.kind == "cosines" ||
        (quantity != results::quantities().end() && quantity->origin != results::Quantity::Origin::probe_rows);
    std::uint64_t stamp = contents().studies_stamp + renamed_regions_;
    const auto add = [&](const std::string& id) {
        if (const auto run = contents().runs.find(id); run != contents().runs.end()) {
            stamp = derive_seed(stamp, id, from_events ? run->second.events_stamp : run->second.snapshots_stamp);
            const store::RunRecord& record = *run->second.record;
            // Curves mark the non-finite step, and a finished run has weights to compute maps from.
            stamp +=
                record.non_finite_step + run->second.damage.size() + (record.status == store::Status::finished ? 1 : 0);
        }
    };
    add(spec.run);
    add(spec.minus);
    if (spec.kind != "map") {
        for (const results::Group& group : groups_) {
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

void ViewState::select(const std::string& split, const std::vector<std::int64_t>& examples, std::size_t rows) {
    std::vector<bool> flags(rows);
    for (const std::int64_t example : examples) {
        flags.at(example) = true;
    }
    select({split, std::move(flags)});
}

void ViewState::set_hits(Selection hits) {
    if (hits.split != hits_.split || hits.examples != hits_.examples) {
        hits_ = std::move(hits);
        Q_EMIT hits_changed();
    }
}

void ViewState::rename_region(const std::string& words, const std::string& name) {
    try {
        results::rename_region(workspace(), source_.selection.study, words, name);
    } catch (const std::exception& error) {
        Q_EMIT failed(error.what());
    }
    ++renamed_regions_;
    Q_EMIT changed();
}

void ViewState::choose_runs(std::vector<std::string> ids) {
    if (ids != chosen_runs_) {
        chosen_runs_ = std::move(ids);
        Q_EMIT chosen_runs_changed();
    }
}

} // namespace eigenscope::widgets
