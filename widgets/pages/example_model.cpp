#include "widgets/pages/example_model.hpp"

#include "core/base/strings.hpp"
#include "widgets/plot/controls.hpp"
#include "widgets/plot/look.hpp"
#include "widgets/plot/theme.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace eigenscope::widgets {
namespace {

enum ExampleColumn : int { row_column, label_column, first_verdict_column };

const results::RunPredictions* verdicts_in(const results::Examples& examples, int column) {
    const int index = column - first_verdict_column;
    return index >= 0 && index < std::ssize(examples.verdicts) ? &examples.verdicts[index] : nullptr;
}

bool has_seeds(const results::Examples& examples) {
    // A cosine has no error, as it is not on the scale of the scores.
    const bool has_errors =
        !examples.kind->has(spec::Capability::scored_from_vectors) || examples.kind->has(spec::Capability::documents);
    return has_errors &&
           std::ranges::any_of(examples.methods, [](const auto& method) { return method.seeds.size() > 1; });
}

bool is_seeds_column(const results::Examples& examples, int column) {
    return has_seeds(examples) && column == first_verdict_column + std::ssize(examples.verdicts);
}

bool is_change_column(const results::Examples& examples, int column) {
    return examples.changes &&
           column == first_verdict_column + std::ssize(examples.verdicts) + (has_seeds(examples) ? 1 : 0);
}

/// Each method's correct seeds, as in "3/3  1/3", or its mean error for a regression task.
QString seeds_text(const results::Examples& examples, std::int64_t example) {
    QStringList parts;
    for (const results::MethodPredictions& method : examples.methods) {
        if (examples.kind->has(spec::Capability::documents)) {
            parts << qt(fmt::format("{:.2f}", 1 - method.mean_error(example)));
            continue;
        }
        if (!examples.kind->has(spec::Capability::right_or_wrong)) {
            parts << (std::isnan(method.mean_error(example)) ? "–"
                                                             : qt(fmt::format("{:#.3g}", method.mean_error(example))));
            continue;
        }
        const int right = method.count(example, results::RunPredictions::Outcome::right);
        parts << QString("%1/%2").arg(right).arg(right +
                                                 method.count(example, results::RunPredictions::Outcome::wrong));
    }
    return parts.join("  ");
}

bool mentions(const store::Row& row, const QString& search) {
    const auto has = [&](const std::string& text) { return qt(text).contains(search, Qt::CaseInsensitive); };
    return search.isEmpty() || has(results::example_text(row)) || has(row.label) ||
           std::ranges::any_of(row.columns, [&](const auto& column) { return has(column.second); });
}

constexpr std::string_view label_filter_prefix = "label:";

bool passes_filter(const results::Examples& examples, std::size_t example, const std::string& filter) {
    const store::Row& row = (*examples.rows)[example];
    if (filter.empty()) {
        return true;
    }
    if (filter.starts_with(label_filter_prefix)) {
        return std::ranges::count(examples.named_labels(row), filter.substr(label_filter_prefix.size())) > 0;
    }
    if (filter == "gained" || filter == "lost") {
        return (filter == "gained" ? 1 : -1) * examples.mean_gain(example) > 0;
    }
    if (filter == "flipped") {
        return row.true_label.has_value();
    }
    const bool any_right = examples.count(example, results::RunPredictions::Outcome::right) > 0;
    const bool any_wrong = examples.count(example, results::RunPredictions::Outcome::wrong) > 0;
    return any_right == (filter != "wrong") && any_wrong == (filter != "right");
}

/// A sort key that puts the largest error first, and then goes from confidently wrong to confidently right.
std::pair<double, double> verdict_rank(const results::RunPredictions& verdicts, std::int64_t example) {
    const double confidence = std::isnan(verdicts.confidences[example]) ? 0 : verdicts.confidences[example];
    const double error = verdicts.gains.empty() ? verdicts.errors[example] : -verdicts.gains[example];
    return {std::isnan(error) ? 1 : -error, error > 0 ? -confidence : confidence};
}

/// A sort key that puts first the examples with the fewest correct runs or the largest mean error.
double seeds_rank(const results::Examples& examples, std::int64_t example) {
    if (examples.kind->has(spec::Capability::right_or_wrong)) {
        return examples.count(example, results::RunPredictions::Outcome::right);
    }
    double sum = 0;
    for (const results::MethodPredictions& method : examples.methods) {
        sum -= std::fmax(method.mean_error(example), 0);
    }
    return sum;
}

QString verdict_text(const results::Examples& examples, const results::RunPredictions& verdicts, std::int64_t example) {
    if (verdicts.predictions[example].empty()) {
        return "not scored";
    }
    if (examples.kind->has(spec::Capability::documents)) {
        const bool has_changed = !verdicts.gains.empty() && verdicts.gains[example] != 0;
        return qt(verdicts.predictions[example] +
                  (has_changed ? fmt::format("  ({:+.2f})", verdicts.gains[example]) : ""));
    }
    const double confidence = verdicts.confidences[example];
    if (verdicts.outcomes[example] == results::RunPredictions::Outcome::unknown &&
        !std::isnan(verdicts.errors[example])) {
        return qt(fmt::format("{}  (off by {:.2g})", verdicts.predictions[example], verdicts.errors[example]));
    }
    return qt(fmt::format("{}{}{}", verdicts.outcomes[example] == results::RunPredictions::Outcome::wrong ? "✗ " : "",
                          verdicts.predictions[example],
                          std::isnan(confidence) ? "" : fmt::format("  {:.2f}", confidence)));
}

} // namespace

std::vector<Option> example_filters(const results::Examples& examples) {
    constexpr std::size_t most_labels = 50;
    std::vector<Option> filters{{"", "All examples"}};
    if (examples.kind->has(spec::Capability::documents)) {
        const std::string tip = "By the change in nDCG@10 from the pre-trained model, as a mean over the ticked runs";
        filters.insert(filters.end(), {{"gained", "Gained most", tip}, {"lost", "Lost most", tip}});
    }
    if (!examples.kind->has(spec::Capability::right_or_wrong)) {
        return filters;
    }
    if (!examples.methods.empty()) {
        const std::string tip = "Counts every ticked run, including those without a map on this page";
        filters.insert(filters.end(), {{"wrong", "Wrong in every run", tip}, {"right", "Right in every run", tip}});
    }
    if (examples.methods.size() > 1 || has_seeds(examples)) {
        filters.push_back({"mixed", "Wrong in some runs"});
    }
    if (std::ranges::any_of(*examples.rows, [](const store::Row& row) { return row.true_label.has_value(); })) {
        filters.push_back({"flipped", "Flipped labels"});
    }
    std::set<std::string> labels;
    for (const store::Row& row : *examples.rows) {
        std::ranges::copy(examples.named_labels(row), std::inserter(labels, labels.end()));
    }
    labels.erase("");
    for (const std::string& label : labels.size() <= most_labels ? labels : std::set<std::string>()) {
        filters.push_back({std::string(label_filter_prefix) + label, "Label " + label});
    }
    return filters;
}

std::vector<std::int64_t> matching_examples(const results::Examples& examples, const ExampleQuery& query) {
    const std::vector<store::Row>& rows = *examples.rows;
    std::vector<std::int64_t> listed;
    for (std::size_t example = 0; example < rows.size(); ++example) {
        const bool selected = query.selected.empty() || (example < query.selected.size() && query.selected[example]);
        if (selected && passes_filter(examples, example, query.filter) && mentions(rows[example], query.search)) {
            listed.push_back(example);
        }
    }
    if (const results::RunPredictions* verdicts = verdicts_in(examples, query.sort_column)) {
        std::ranges::stable_sort(listed, {}, [&](std::int64_t example) { return verdict_rank(*verdicts, example); });
    } else if (is_seeds_column(examples, query.sort_column)) {
        std::ranges::stable_sort(listed, {}, [&](std::int64_t example) { return seeds_rank(examples, example); });
    } else if (is_change_column(examples, query.sort_column)) {
        std::ranges::stable_sort(listed, std::greater(),
                                 [&](std::int64_t example) { return std::fmax(examples.changes->lost[example], -1); });
    } else if (query.sort_column == label_column && examples.kind->has(spec::Capability::numeric_labels)) {
        std::ranges::stable_sort(listed, {}, [&](std::int64_t example) { return parse_number(rows[example].label); });
    } else if (query.sort_column > row_column) {
        const auto field = query.sort_column == label_column ? &store::Row::label : &store::Row::text;
        std::ranges::stable_sort(listed, {},
                                 [&](std::int64_t example) { return std::string_view(rows[example].*field); });
    } else if (query.filter == "gained" || query.filter == "lost") {
        std::ranges::stable_sort(listed, {},
                                 [&](std::int64_t example) { return -std::abs(examples.mean_gain(example)); });
    }
    if (query.descending) {
        std::ranges::reverse(listed);
    }
    return listed;
}

void ExampleModel::set(std::shared_ptr<const results::Examples> examples, std::vector<std::int64_t> listed) {
    // Avoiding a reset keeps the table's scroll position while a run trains.
    if (!listed.empty() && listed == listed_ && examples->verdicts.size() == examples_->verdicts.size() &&
        has_seeds(*examples) == has_seeds(*examples_) && !examples->changes == !examples_->changes) {
        examples_ = std::move(examples);
        Q_EMIT dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1));
        Q_EMIT headerDataChanged(Qt::Horizontal, 0, columnCount({}) - 1);
        return;
    }
    beginResetModel();
    examples_ = std::move(examples);
    listed_ = std::move(listed);
    endResetModel();
}

const results::RunPredictions* ExampleModel::verdicts_at(int column) const {
    return verdicts_in(*examples_, column);
}

int ExampleModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : listed_.size();
}

int ExampleModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0
                            : first_verdict_column + examples_->verdicts.size() + (has_seeds(*examples_) ? 2 : 1) +
                                  (examples_->changes ? 1 : 0);
}

QVariant ExampleModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const std::int64_t example = listed_[index.row()];
    const store::Row& row = (*examples_->rows)[example];
    const results::RunPredictions* verdicts = verdicts_in(*examples_, index.column());
    if (role == Qt::ForegroundRole && verdicts != nullptr &&
        verdicts->outcomes[example] == results::RunPredictions::Outcome::wrong) {
        return error_colour();
    }
    if (role == Qt::ToolTipRole) {
        return plain_tip(qt(results::example_text(row)).left(1500));
    }
    if (role != Qt::DisplayRole) {
        return {};
    }
    if (index.column() == row_column) {
        return QString::number(row.row);
    }
    if (index.column() == label_column) {
        return qt(examples_->label_words(row));
    }
    if (is_change_column(*examples_, index.column())) {
        const float lost = examples_->changes->lost[example];
        return std::isnan(lost) ? "–" : QString("%1 lost").arg(std::floor(lost));
    }
    if (is_seeds_column(*examples_, index.column())) {
        return seeds_text(*examples_, example);
    }
    return verdicts != nullptr ? verdict_text(*examples_, *verdicts, example)
                               : qt(results::example_text(row)).left(400).simplified();
}

QVariant ExampleModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation == Qt::Horizontal && role == Qt::ToolTipRole && section == row_column) {
        return "The example's row in its file, counted from 0, as in the stored embeddings";
    }
    if (orientation == Qt::Horizontal && is_change_column(*examples_, section)) {
        return role == Qt::DisplayRole ? QVariant("Most changed")
               : role == Qt::ToolTipRole
                   ? plain_tip(qt("How many of its ten nearest neighbours the text lost in " + examples_->changed_in +
                                  ". Click to put the most changed first"))
                   : QVariant();
    }
    if (orientation == Qt::Horizontal && is_seeds_column(*examples_, section)) {
        QStringList labels;
        std::ranges::transform(examples_->methods, std::back_inserter(labels),
                               [](const auto& own) { return qt(own.label); });
        return role == Qt::DisplayRole ? QVariant(examples_->kind->has(spec::Capability::right_or_wrong) ? "Seeds right"
                                                  : examples_->kind->has(spec::Capability::documents) ? "Mean nDCG@10"
                                                                                                      : "Mean error")
               : role == Qt::ToolTipRole ? plain_tip("One value for each method, in this order: " + labels.join(", "))
                                         : QVariant();
    }
    if (orientation == Qt::Horizontal && role == Qt::ToolTipRole && verdicts_in(*examples_, section) != nullptr) {
        return examples_->kind->has(spec::Capability::documents)
                   ? "The query's nDCG@10, and its change. Click to sort by the change, the worst first"
                   : "Click to sort by error, the worst first";
    }
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole) {
        return {};
    }
    if (const results::RunPredictions* verdicts = verdicts_in(*examples_, section)) {
        return qt(verdicts->run_label);
    }
    return section < first_verdict_column ? std::array{"Row", "Label"}[section] : "Text";
}

} // namespace eigenscope::widgets
