#include "core/results/query/query.hpp"

#include "core/results/query/retention_query.hpp"
#include "core/results/runs/run_origin.hpp"
#include "core/spec/storage.hpp"

#include <algorithm>

// One run's values.
namespace eigenscope::results {
namespace {

/// Sets the address to the study's probe rows, if those differ from the run's own.
VectorAddress asking_study_rows(const Member& member, VectorAddress address) {
    const auto& splits = member.run().configuration.task.splits;
    const auto split = splits.find(address.split);
    const std::size_t wanted = member.probe_rows(address.split);
    if (split != splits.end() && !address.all_rows && wanted > 0 &&
        wanted != std::min(split->second.probe_rows, split->second.rows.count)) {
        address.probe_rows = wanted;
        address.split_rows = split->second.rows.count;
    }
    return address;
}

/// An intermediate snapshot scores only its probe rows. A smaller set of probe rows is a subset of a larger one, so its
/// score can be recomputed from the stored predictions.
Values scores_of(SnapshotCache& cache, const Member& member, const Query& query) {
    const store::RunRecord& run = member.run();
    const std::string name = query.quantity == task_score ? member.metric(query.split) : query.quantity;
    const auto history = cache.history(run.id);
    const auto value_of = [&](const auto& event) {
        return Value{event.step, name == evaluation_loss ? event.loss : analysis::score_in(event.scores, name),
                     event.scored_rows};
    };
    Values values;
    if (query.split == spec::eval_split || query.split == spec::holdout_split) {
        std::ranges::transform(query.split == spec::eval_split ? history->evaluations : history->holdout_checks,
                               std::back_inserter(values), value_of);
    }
    // All intermediate steps must use one set of rows, or the curve would jump at each snapshot.
    const bool only_ends = !values.empty();
    for (const store::SnapshotEvent& event : history->snapshots) {
        const bool is_end = event.step == 0 || event.step == run.total_steps;
        const bool only_as_kept = query.as_scheduled && run.best_step > 0 && event.step == run.best_step;
        if (event.split != query.split || event.scores.empty() || (only_ends && (!is_end || only_as_kept))) {
            continue;
        }
        std::erase_if(values, [&](const Value& own) { return own.x == event.step; });
        Value& value = *values.insert(std::ranges::upper_bound(values, event.step, {}, &Value::x), value_of(event));
        const VectorAddress address = asking_study_rows(member, {run.id, event.step, query.split});
        if (address.probe_rows == 0 || is_end) {
            continue;
        }
        if (name == evaluation_loss || address.probe_rows > event.scored_rows ||
            member.stored.snapshot_at(event.step) != event.step) {
            values.other_rows = event.scored_rows;
            continue;
        }
        const auto snapshot = cache.outline(address);
        const auto rows = probe_rows_in(*snapshot, address);
        const auto scores = store::Scorer(run.configuration.task, query.split)
                                .scores(snapshot->set.labels().at(rows), snapshot->set.predictions().at(rows));
        value = {event.step, analysis::score_in(scores, name), rows.size()};
    }
    return values;
}

void add_spectrum(Values& values, const std::vector<double>& eigenvalues, std::size_t rows) {
    for (const double eigenvalue : eigenvalues) {
        values.emplace_back(static_cast<int>(values.size()) + 1, eigenvalue, rows);
    }
}

Values spectrum_of_batches(const store::History& history, int step) {
    Values values;
    const auto after = step == last_step
                           ? history.windows.end()
                           : std::ranges::upper_bound(history.windows, step, {}, &store::WindowEvent::step);
    if (after != history.windows.begin()) {
        values.step = (after - 1)->step;
        add_spectrum(values, (after - 1)->cls.eigenvalues, (after - 1)->cls.n);
    }
    return values;
}

/// Whether the run has a snapshot at that step only because it was the best step.
bool is_off_schedule(const store::RunRecord& run, int step) {
    if (run.best_step == 0 || step != run.best_step) {
        return false;
    }
    const auto& settings = run.configuration;
    const int epochs = spec::integer_of(settings.training, "epochs");
    const int batch_size = spec::integer_of(settings.training, "batch_size");
    const auto planned = static_cast<int>(epochs * ((settings.task.train.count + batch_size - 1) / batch_size));
    return std::ranges::count(spec::snapshot_schedule(settings.storage, epochs, planned), step) == 0;
}

Values of_snapshots(SnapshotCache& cache, const Member& member, const Query& query, const Progress& progress) {
    const store::RunRecord& run = member.run();
    std::vector<VectorAddress> places;
    for (const int step : query.step ? std::vector{member.stored.snapshot_at(*query.step)} : member.stored.snapshots) {
        if (const VectorAddress address{run.id, step, query.split, query.pooling, query.layer};
            step >= 0 && !(query.as_scheduled && is_off_schedule(run, step)) &&
            !cache.outline(address)->probe.empty()) {
            places.push_back(address);
        }
    }
    Values values;
    if (places.empty()) {
        return values;
    }
    // A curve uses one set of rows throughout, as the measures depend on the number of rows.
    if (asking_study_rows(member, places.front()).probe_rows > 0) {
        const auto can_move = [&](const VectorAddress& address) {
            return on_study_rows(cache, member, address).probe_rows > 0;
        };
        if (!query.own_rows && std::ranges::all_of(places, can_move)) {
            std::ranges::transform(places, places.begin(),
                                   [&](const VectorAddress& own) { return asking_study_rows(member, own); });
        } else {
            values.other_rows = cache.outline(places.front())->probe.size();
        }
    }
    values.step = query.step ? places.front().step : -1;
    values.at_best_step = query.step == last_step && ends_at_best_step(run);
    for (const VectorAddress& address : places) {
        const std::size_t rows = address.probe_rows > 0 ? address.probe_rows : cache.outline(address)->probe.size();
        if (query.quantity == gram_spectrum || query.quantity == centred_spectrum) {
            const analysis::Spectrum spectrum = cache.spectrum(address, run);
            add_spectrum(values, query.quantity == gram_spectrum ? spectrum.gram : spectrum.centred, rows);
        } else {
            values.emplace_back(address.step,
                                cache.measure(address, run, analysis::find_measure(query.quantity), progress), rows);
        }
    }
    return values;
}

} // namespace

VectorAddress on_study_rows(SnapshotCache& cache, const Member& member, const VectorAddress& address) {
    const VectorAddress moved = asking_study_rows(member, address);
    return moved.probe_rows > 0 && address.step >= 0 && !cache.sample(moved)->vectors.empty() ? moved : address;
}

Values values_of(SnapshotCache& cache, const Member& member, const Query& query, const Progress& progress) {
    throw_if_cancelled(progress.stop);
    if (asks_for_retention_curve(query)) {
        return retention_values(*cache.history(member.run().id), member, query);
    }
    if (!query.evaluation.empty()) {
        return evaluated_values(member, query);
    }
    if (query.quantity == batches_spectrum) {
        return spectrum_of_batches(*cache.history(member.run().id), query.step.value_or(last_step));
    }
    if (query.quantity != gram_spectrum && query.quantity != centred_spectrum) {
        const Quantity& quantity = find_quantity(query.quantity);
        if (quantity.read) {
            return {quantity.read(*cache.history(member.run().id))};
        }
        if (quantity.is_score()) {
            return scores_of(cache, member, query);
        }
    }
    return of_snapshots(cache, member, query, progress);
}

} // namespace eigenscope::results
