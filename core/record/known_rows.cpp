#include "core/record/known_rows.hpp"

#include "core/data/labels/labels.hpp"
#include "core/data/tasks/label_format.hpp"
#include "core/hub/sha256.hpp"
#include "core/spec/relevance.hpp"
#include "core/store/scoring.hpp"
#include "core/study/tasks/task_rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::record {
namespace {

/// For each row, the model's input as a string that can be compared.
using Inputs = std::vector<std::string>;
/// Maps the program's label names to the stored ones.
using Renaming = std::map<std::string, std::string>;

/// For each label, the inputs of the rows with that label.
using InputsByLabel = std::map<std::string, std::multiset<std::string_view>>;

/// A row without a label has no names.
std::vector<std::string> names_in(const std::string& label, const analysis::TaskKind& kind) {
    return label.empty() ? std::vector<std::string>() : data::label_format(kind.name).names_in(label);
}

std::string renamed(const std::string& label, const Renaming& renaming, const analysis::TaskKind& kind) {
    auto names = names_in(label, kind);
    std::ranges::for_each(names, [&](std::string& name) { name = renaming.at(name); });
    return names.empty() ? label : data::set_text(std::move(names));
}

void add_inputs(InputsByLabel& inputs_by_label, const std::vector<store::Row>& rows, const Inputs& inputs,
                const analysis::TaskKind& kind) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (const std::string& name : names_in(rows[row].label, kind)) {
            inputs_by_label[name].insert(inputs[row]);
        }
    }
}

Inputs text_inputs(const std::vector<store::Row>& rows) {
    Inputs inputs;
    for (const store::Row& row : rows) {
        const auto text = trimmed(row.text);
        inputs.push_back(
            fmt::format("{}:{}{}", text.size(), text, row.text_pair ? ":" + std::string(trimmed(*row.text_pair)) : ""));
    }
    return inputs;
}

/// One split's rows as the program sent them and as they are stored, with the model's input for each row.
struct RowsToMatch {
    const HandedRows& handed;
    std::vector<store::Row> stored;
    Inputs handed_inputs;
    Inputs stored_inputs;

    bool have_same_inputs() const {
        auto [one, other] = std::pair(handed_inputs, stored_inputs);
        std::ranges::sort(one);
        std::ranges::sort(other);
        return one == other;
    }

    bool match(const std::optional<text::Tokenizer>& tokenizer) {
        handed_inputs = text_inputs(handed.rows);
        stored_inputs = text_inputs(stored);
        if (have_same_inputs()) {
            return true;
        }
        if (!tokenizer || handed.tokens.size() != stored.size()) {
            return false;
        }
        // If the program truncated any row, the limit was the length of its longest row.
        const auto length = std::ranges::max(handed.tokens, {}, [](const auto& ids) { return ids.size(); }).size();
        for (std::size_t row = 0; row < stored.size(); ++row) {
            handed_inputs[row] = fmt::format("{}", handed.tokens[row]);
            stored_inputs[row] =
                fmt::format("{}", tokenizer->encode(stored[row].text, stored[row].text_pair, length).ids);
        }
        return have_same_inputs();
    }

    /// For each stored row, the position of the program's row with the same input and label. Returns nothing if a
    /// stored row has no match.
    std::optional<std::vector<std::size_t>> pair_up(const Renaming& renaming, const analysis::TaskKind& kind) const {
        using Key = std::pair<std::string_view, std::string>;
        std::multimap<Key, std::size_t> unpaired;
        for (std::size_t row = 0; row < stored.size(); ++row) {
            unpaired.emplace(Key(handed_inputs[row], renamed(handed.rows[row].label, renaming, kind)), row);
        }
        std::vector<std::size_t> positions;
        for (std::size_t row = 0; row < stored.size(); ++row) {
            const Key key(stored_inputs[row], stored[row].label);
            const auto found = unpaired.lower_bound(key);
            if (found == unpaired.end() || found->first != key) {
                return std::nullopt;
            }
            positions.push_back(found->second);
            unpaired.erase(found);
        }
        return positions;
    }
};

/// Maps each output to the stored label that has exactly the same inputs. An output without a match keeps its name.
Renaming renaming_of(const Start& start, const RowsToMatch& eval, const RowsToMatch& train) {
    InputsByLabel handed;
    InputsByLabel stored;
    for (const RowsToMatch* sides : {&eval, &train}) {
        add_inputs(handed, sides->handed.rows, sides->handed_inputs, *start.kind);
        add_inputs(stored, sides->stored, sides->stored_inputs, *start.kind);
    }
    Renaming renaming;
    for (const std::string& output : start.labels) {
        const auto& inputs = handed[output];
        const auto same = std::ranges::find(stored, inputs, &InputsByLabel::value_type::second);
        renaming[output] = same == stored.end() ? output : stored.extract(same).key();
    }
    return renaming;
}

std::vector<int> labels_of_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& names) {
    std::vector<int> labels;
    for (const std::string& output : outputs) {
        const auto found = std::ranges::find(names, output);
        labels.push_back(found == names.end() ? -1 : static_cast<int>(found - names.begin()));
    }
    return labels;
}

store::RowsRef reference_to(const std::vector<store::Row>& rows) {
    if (rows.empty()) {
        return {};
    }
    store::RowsRef reference = study::RowFiles().add(rows);
    // Targets that are not classes are stored in an extra column, which the usual hash leaves out.
    if (std::ranges::any_of(rows, [](const store::Row& row) { return !row.columns.empty(); })) {
        reference.hash = hub::sha256(store::rows_text(rows));
    }
    return reference;
}

void check_answers(const store::Row& query, std::size_t documents) {
    const auto judgements = spec::parse_relevance(query.label);
    const auto is_stray = [&](const spec::Judgement& own) { return own.document >= documents; };
    if (std::ranges::any_of(judgements, is_stray) || !spec::is_relevant(judgements, spec::best_answer(judgements))) {
        throw InputError(
            "evaluation row {} has the label '{}', but needs a relevant one of the {} documents, counted from 0",
            query.row + 1, query.label, documents);
    }
}

std::vector<std::size_t> in_order(std::size_t count) {
    std::vector<std::size_t> positions(count);
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
}

} // namespace

std::optional<PlacedRows> as_known_rows(const store::Workspace& workspace, const Start& start,
                                        const store::TaskSettings& known,
                                        const std::optional<text::Tokenizer>& tokenizer) {
    store::Split split = known.splits.at(spec::eval_split);
    if (&store::kind_of(known) != start.kind || known.train.count != start.train.rows.size() ||
        split.rows.count != start.eval.rows.size() || split.label_names.size() != start.labels.size() ||
        reference_to(start.documents.rows) != split.documents) {
        return std::nullopt;
    }
    PlacedRows placed{.task = {.name = known.name,
                               .kind = known.kind,
                               .metric = known.metric,
                               .failure_threshold = known.failure_threshold,
                               .outputs = start.labels,
                               .data_seed = known.data_seed,
                               .label_noise = known.label_noise,
                               .train = known.train},
                      .handed_position = in_order(split.rows.count)};
    if (reference_to(start.eval.rows) != split.rows || reference_to(start.train.rows).hash != known.train.hash) {
        RowsToMatch eval{start.eval, workspace.read_rows(split.rows)};
        if (start.labels.empty() || known.embedding || !eval.match(tokenizer)) {
            return std::nullopt;
        }
        RowsToMatch train{start.train, workspace.read_rows(known.train)};
        if (!train.match(tokenizer)) {
            return std::nullopt;
        }
        const Renaming renaming = renaming_of(start, eval, train);
        for (std::string& output : placed.task.outputs) {
            output = renaming.at(output);
        }
        const auto positions = eval.pair_up(renaming, *start.kind);
        if (!positions || !train.pair_up(renaming, *start.kind) ||
            std::set(placed.task.outputs.begin(), placed.task.outputs.end()).size() < start.labels.size()) {
            return std::nullopt;
        }
        placed.handed_position = *positions;
    }
    split.output_labels = labels_of_outputs(placed.task.outputs, split.label_names);
    placed.task.splits[spec::eval_split] = std::move(split);
    return placed;
}

PlacedRows as_new_rows(const store::Workspace& workspace, const Start& start) {
    const auto stored = [&](const std::vector<store::Row>& rows) {
        const store::RowsRef reference = reference_to(rows);
        if (!rows.empty() && !std::filesystem::exists(workspace.rows_path(reference))) {
            store::write_rows_file(workspace.rows_path(reference), rows);
        }
        return reference;
    };
    // The labels are ordered as a study would order them, so that a later study on these rows includes this run.
    const auto names = data::ordered_labels(start.labels);
    const store::Split split{.rows = stored(start.eval.rows),
                             .label_names = names,
                             .output_labels = labels_of_outputs(start.labels, names),
                             .positive =
                                 start.kind->has(spec::Capability::class_predictions) && names.size() == 2 ? 1 : -1,
                             .documents = stored(start.documents.rows)};
    return {{.name = "task",
             .kind = start.kind->name,
             .metric = start.kind->metrics.front().name,
             .outputs = start.labels,
             .train = stored(start.train.rows),
             .splits = {{spec::eval_split, split}}},
            in_order(split.rows.count)};
}

void check_rows(const Start& start) {
    if (start.eval.rows.size() < 2) {
        throw InputError("spectra need at least 2 evaluation rows, but only {} were sent", start.eval.rows.size());
    }
    const bool searches = start.kind->has(spec::Capability::documents);
    if (searches == start.documents.rows.empty()) {
        throw InputError("rows of the split documents are {} a {} task", searches ? "needed for" : "not for",
                         start.kind->name);
    }
    if (searches) {
        std::ranges::for_each(start.eval.rows,
                              [&](const store::Row& query) { check_answers(query, start.documents.rows.size()); });
        return;
    }
    const std::set labels(start.labels.begin(), start.labels.end());
    const std::size_t fewest = start.kind->single_output.empty() ? 2 : 1;
    const bool is_scored = !labels.empty() || !start.kind->has(spec::Capability::class_labels);
    if (labels.size() < start.labels.size() || (is_scored && labels.size() < fewest) || labels.contains("")) {
        throw InputError("'labels' must have two or more distinct, non-empty names, not {}", start.labels);
    }
    for (const auto& [split, handed] : {std::pair("training", &start.train), {"evaluation", &start.eval}}) {
        // An embedding model may be trained on other pairs than those that it is scored on.
        if (handed == &start.train && start.kind->has(spec::Capability::scored_from_vectors)) {
            continue;
        }
        for (const store::Row& row : handed->rows) {
            if (start.kind->has(spec::Capability::numeric_labels) &&
                !std::isfinite(parse_number(row.label).value_or(store::undefined))) {
                throw InputError("{} row {} has the label '{}', and a {} needs a number", split, row.row + 1, row.label,
                                 start.kind->name);
            }
            for (const std::string& name : names_in(row.label, *start.kind)) {
                if (!labels.contains(name)) {
                    throw InputError("{} row {} has the label '{}', which is not among 'labels' ({})", split,
                                     row.row + 1, name, data::labels_text(start.labels));
                }
            }
        }
    }
}

} // namespace eigenscope::record
