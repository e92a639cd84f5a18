#include "core/results/examples/examples.hpp"

#include "core/analysis/stats/statistics.hpp"
#include "core/base/csv.hpp"
#include "core/base/strings.hpp"
#include "core/data/tasks/label_format.hpp"
#include "core/spec/relevance.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace eigenscope::results {
namespace {

RunPredictions verdicts_of(const analysis::TaskKind& kind, const store::SplitSnapshot& snapshot, std::size_t examples,
                           std::string label) {
    const store::EmbeddingSet& set = snapshot.set;
    RunPredictions verdicts{
        std::move(label), std::vector<std::string>(examples), std::vector(examples, store::undefined),
        std::vector(examples, RunPredictions::Outcome::unknown), std::vector(examples, store::undefined)};
    const std::vector<double> confidences = kind.confidences(set.logits);
    const spec::Labels labels = set.labels();
    const spec::Labels predictions = set.predictions();
    for (std::size_t row = 0; row < predictions.size(); ++row) {
        const std::size_t example = snapshot.index.at(row);
        verdicts.predictions.at(example) = kind.words(predictions, row, set.label_names);
        verdicts.confidences[example] = confidences.empty() ? store::undefined : confidences[row];
        const double error = verdicts.errors[example] = kind.error(labels, predictions, row);
        if (!std::isnan(error) && kind.has(spec::Capability::right_or_wrong)) {
            verdicts.outcomes[example] = error == 0 ? RunPredictions::Outcome::right : RunPredictions::Outcome::wrong;
        }
    }
    return verdicts;
}

RunPredictions verdicts_at(const Source& source, const VectorAddress& address, const Examples& examples,
                           std::string label) {
    const auto read = [&](int step) {
        return verdicts_of(*examples.kind, *source.cache->outline({address.run, step, address.split}),
                           examples.rows->size(), label);
    };
    RunPredictions verdicts = read(address.step);
    verdicts.seed = source.record(address.run).seed;
    verdicts.run = address.run;
    if (examples.kind->has(spec::Capability::documents) && address.step > 0) {
        std::ranges::transform(read(0).errors, verdicts.errors, std::back_inserter(verdicts.gains), std::minus());
    }
    return verdicts;
}

} // namespace

int MethodPredictions::count(std::size_t example, RunPredictions::Outcome outcome) const {
    return std::ranges::count(seeds, outcome, [&](const RunPredictions& seed) { return seed.outcomes[example]; });
}

double MethodPredictions::mean_error(std::size_t example) const {
    std::vector<double> errors;
    std::ranges::transform(seeds, std::back_inserter(errors),
                           [&](const RunPredictions& seed) { return seed.errors[example]; });
    std::erase_if(errors, [](double error) { return std::isnan(error); });
    return analysis::mean(errors);
}

std::vector<std::string> Examples::named_labels(const store::Row& row) const {
    return data::label_format(kind->name).names_in(row.label);
}

std::string Examples::label_words(const store::Row& row) const {
    if (!kind->has(spec::Capability::documents)) {
        return row.true_label ? row.label + " (flipped from " + *row.true_label + ")" : row.label;
    }
    const auto is_answer = [](const spec::Judgement& own) { return own.grade > 0; };
    return row.columns.contains("class")
               ? row.columns.at("class")
               : counted(std::ranges::count_if(spec::parse_relevance(row.label), is_answer), "answer");
}

double Examples::mean_gain(std::size_t example) const {
    std::vector<double> gains;
    for (const MethodPredictions& method : methods) {
        for (const RunPredictions& seed : method.seeds) {
            if (!seed.gains.empty()) {
                gains.push_back(seed.gains[example]);
            }
        }
    }
    return gains.empty() ? 0 : analysis::mean(gains);
}

int Examples::count(std::size_t example, RunPredictions::Outcome outcome) const {
    int total = 0;
    for (const MethodPredictions& method : methods) {
        total += method.count(example, outcome);
    }
    return total;
}

std::vector<int> lead_of(const RunPredictions& first, const RunPredictions& second) {
    std::vector<int> leads(first.errors.size());
    std::ranges::transform(first.errors, second.errors, leads.begin(), [](double own, double other) {
        return own < other ? 1 : own > other ? -1 : 0;
    });
    return leads;
}

std::vector<std::pair<const RunPredictions*, const RunPredictions*>> paired_by_seed(const MethodPredictions& first,
                                                                                    const MethodPredictions& second) {
    // Imported and recorded runs can repeat a seed, and each of them is used once.
    std::multimap<std::int64_t, const RunPredictions*> unpaired;
    for (const RunPredictions& other : second.seeds) {
        unpaired.emplace(other.seed, &other);
    }
    std::vector<std::pair<const RunPredictions*, const RunPredictions*>> pairs;
    for (const RunPredictions& own : first.seeds) {
        if (const auto [other, end] = unpaired.equal_range(own.seed); other != end) {
            pairs.emplace_back(&own, other->second);
            unpaired.erase(other);
        }
    }
    return pairs;
}

std::vector<int> lead_in_seeds(const MethodPredictions& first, const MethodPredictions& second) {
    std::vector<int> leads(first.seeds.front().errors.size());
    for (const auto& [own, other] : paired_by_seed(first, second)) {
        std::ranges::transform(leads, lead_of(*own, *other), leads.begin(), std::plus());
    }
    return leads;
}

Confusion confusion_of(const std::vector<store::Row>& rows, const MethodPredictions& method) {
    Confusion confusion;
    for (const RunPredictions& seed : method.seeds) {
        for (std::size_t example = 0; example < rows.size(); ++example) {
            if (seed.outcomes[example] != RunPredictions::Outcome::unknown) {
                confusion[rows[example].label][seed.predictions[example]].push_back(example);
            }
        }
    }
    return confusion;
}

Examples read_examples(const Source& source, const std::vector<PanelSpec>& maps, const spec::SplitName& split, int step,
                       const Progress& progress) {
    Examples examples{.split = split};
    std::set<std::pair<std::string, int>> seen;
    for (const PanelSpec& map : maps) {
        const VectorAddress address = map.address(map.run, source.contents->run(map.run).snapshot_at(map.step));
        if (address.step < 0 || address.split != split || !seen.emplace(address.run, address.step).second) {
            continue;
        }
        examples.rows = source.cache->rows(source.member(map.run).rows(split));
        examples.kind = &source.member(map.run).kind();
        if (!examples.changes) {
            const auto changes = text_changes(source, map.address(source), progress);
            examples.changes = changes->lost.empty() ? nullptr : changes;
            examples.changed_in = run_label(*source.contents, source.selection, map.run);
        }
        if (const auto snapshot = source.cache->outline(address); snapshot->set.is_scored()) {
            const bool last = address.step == source.record(map.run).total_steps;
            const std::string label = run_label(*source.contents, source.selection, map.run);
            examples.verdicts.push_back(
                verdicts_at(source, address, examples,
                            last ? label
                            : address.step == 0 && source.record(map.run).configuration.task.embedding
                                ? "Pre-trained"
                                : fmt::format("{}, step {}", label, address.step)));
        }
    }
    for (const Group& group :
         examples.rows->empty() ? std::vector<Group>() : groups_of(*source.contents, source.selection)) {
        MethodPredictions method{group.key.label};
        for (const std::string& id : group.runs) {
            const VectorAddress address{id, source.contents->run(id).snapshot_at(step), split};
            if (address.step >= 0 && source.member(id).has_split(split) &&
                source.cache->outline(address)->set.is_scored()) {
                method.seeds.push_back(verdicts_at(source, address, examples, {}));
            }
        }
        if (!method.seeds.empty()) {
            examples.methods.push_back(std::move(method));
        }
    }
    return examples;
}

std::string examples_csv(const Examples& examples, const std::vector<std::int64_t>& listed, const Figure& maps) {
    std::string text = "row,text,text_pair,label";
    for (const RunPredictions& verdicts : examples.verdicts) {
        text += fmt::format(",{},{}", csv_field(verdicts.run_label + " prediction"),
                            csv_field(verdicts.run_label + " confidence"));
    }
    text += examples.changes ? ",neighbours lost" : "";
    std::vector<std::map<std::int64_t, analysis::Point>> places;
    for (const auto& panel : maps.panels) {
        if (panel->scatter.split == examples.split && !panel->scatter.points.empty()) {
            text += fmt::format(",{},{}", csv_field(panel->title + " x"), csv_field(panel->title + " y"));
            places.emplace_back();
            for (std::size_t point = 0; point < panel->scatter.points.size(); ++point) {
                places.back()[panel->scatter.examples[point]] = panel->scatter.points[point];
            }
        }
    }
    for (const std::int64_t example : listed) {
        const store::Row& row = examples.rows->at(example);
        text += fmt::format("\n{},{},{},{}", row.row, csv_field(row.text), csv_field(row.text_pair.value_or("")),
                            csv_field(row.label));
        for (const RunPredictions& verdicts : examples.verdicts) {
            const double confidence = verdicts.confidences[example];
            text += fmt::format(",{},{}", csv_field(verdicts.predictions[example]),
                                std::isnan(confidence) ? "" : fmt::format("{:.6f}", confidence));
        }
        if (examples.changes) {
            const float lost = examples.changes->lost[example];
            text += std::isnan(lost) ? "," : fmt::format(",{}", std::floor(lost));
        }
        for (const auto& own : places) {
            text += own.contains(example) ? fmt::format(",{},{}", own.at(example).x, own.at(example).y) : ",,";
        }
    }
    return text + '\n';
}

std::vector<FoundDocument> found_documents(const Source& source, const VectorAddress& address, std::int64_t example) {
    const Member member = source.member(address.run);
    const auto snapshot = source.cache->outline({address.run, address.step, address.split});
    const std::size_t row = std::ranges::find(snapshot->index, example) - snapshot->index.begin();
    const std::size_t metrics = member.kind().metrics.size();
    if (row >= snapshot->set.logits.rows || snapshot->set.logits.columns < metrics) {
        return {};
    }
    const auto documents = source.cache->rows(member.run().configuration.task.splits.at(address.split).documents);
    const auto judgements = spec::parse_relevance(source.cache->rows(member.rows(address.split))->at(example).label);
    std::vector<FoundDocument> found;
    for (const float position : snapshot->set.logits.row(row).subspan(metrics)) {
        if (position >= 0 && position < static_cast<float>(documents->size())) {
            const auto document = static_cast<std::size_t>(position);
            found.push_back({(*documents)[document].text, spec::is_relevant(judgements, document)});
        }
    }
    return found;
}

std::string example_text(const store::Row& row) {
    return row.text_pair ? row.text + "  ‖  " + *row.text_pair : row.text;
}

} // namespace eigenscope::results
