#include "core/data/columns.hpp"

#include "core/base/strings.hpp"
#include "core/data/column_names.hpp"
#include "core/data/column_profile.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/labels/label_reader.hpp"

#include <algorithm>

namespace eigenscope::data {

namespace {

using Columns = std::vector<std::size_t>;

class ColumnChooser {
public:
    ColumnChooser(Table& table, const ReadOptions& options) : table_(table), options_(options) {}

    ColumnChoice choose() {
        if (options_.text.size() > 2) {
            throw InputError("{} text columns were given; give one, or two for pairs", options_.text.size());
        }
        discover_columns();
        if (options_.label && !options_.ignore_labels) {
            choice_.label = resolve(*options_.label);
        }
        if (!options_.label_columns.empty() && (options_.label || options_.label_form != spec::LabelForm::set)) {
            throw InputError("{} is for sets of labels in place of {}; {}", options_.spelled(settings::label_columns),
                             options_.spelled(settings::label),
                             options_.label ? "keep one" : options_.asking(settings::multi_label));
        }
        for (const auto& name : options_.ignore_labels ? std::vector<std::string>() : options_.label_columns) {
            choice_.ticks.push_back(resolve(name));
        }
        for (const auto& name : options_.text) {
            choice_.texts.push_back(resolve_joined(name));
        }
        for (const auto& name : options_.keep) {
            choice_.kept.push_back(resolve(name));
        }
        if (choice_.label && is_text(*choice_.label)) {
            throw InputError("the column '{}' cannot be both text and label", table_.column_names[*choice_.label]);
        }
        if (choice_.texts.empty() && !options_.labels_only) {
            guess_texts();
        }
        if (!choice_.label && choice_.ticks.empty() && !options_.ignore_labels) {
            guess_label();
        }
        return choice_;
    }

private:
    void discover_columns() {
        constexpr std::size_t sample_rows = 1000;
        std::size_t good_rows = 0;
        std::string first_problem;
        table_.scan([&](const Row& row) {
            if (first_problem.empty() && !row.problem.empty()) {
                first_problem = fmt::format("{} {}", table_.place_of(row), row.problem);
            }
            good_rows += row.problem.empty() ? 1 : 0;
            return good_rows < sample_rows;
        });
        if (good_rows == 0) {
            throw InputError("{}", first_problem.empty() ? "it has no rows" : first_problem);
        }
    }

    /// Over the whole file, as its first rows may all be of one class.
    const ColumnProfile& profile(std::size_t column) {
        if (profiles_.empty()) {
            table_.scan([&](const Row& row) {
                profiles_.resize(table_.column_names.size());
                rows_ += row.problem.empty() ? 1 : 0;
                for (std::size_t index = 0; row.problem.empty() && index < profiles_.size(); ++index) {
                    profiles_[index].add(stripped(row.cell(index)));
                }
                return true;
            });
        }
        return profiles_[column];
    }

    /// Those not yet chosen that pass the test.
    Columns free_columns(const std::function<bool(std::size_t)>& test) const {
        Columns columns;
        for (std::size_t column = 0; column < table_.column_names.size(); ++column) {
            if (column != choice_.label && std::ranges::count(choice_.ticks, column) == 0 && !is_text(column) &&
                test(column)) {
                columns.push_back(column);
            }
        }
        return columns;
    }

    Columns named_any_of(const NameList& keys) const {
        return free_columns(
            [&](auto column) { return std::ranges::count(keys, name_key(table_.column_names[column])) > 0; });
    }

    bool is_text(std::size_t column) const {
        return std::ranges::any_of(choice_.texts,
                                   [&](const auto& parts) { return std::ranges::count(parts, column) > 0; });
    }

    std::string listed(const Columns& columns, std::string_view separator = ", ") const {
        std::vector<std::string> names;
        for (const auto column : columns) {
            const auto& name = table_.column_names[column];
            const bool shared = std::ranges::count(table_.column_names, name) > 1;
            names.push_back(!table_.named ? "column " + name
                            : shared      ? fmt::format("'{}' (column {})", name, column + 1)
                                          : fmt::format("'{}'", name));
        }
        return join(names, separator);
    }

    std::optional<std::size_t> find(const std::string& name) const {
        Columns exact;
        Columns loose;
        for (std::size_t column = 0; column < table_.column_names.size(); ++column) {
            if (name_key(table_.column_names[column]) == name_key(name)) {
                (table_.column_names[column] == name ? exact : loose).push_back(column);
            }
        }
        const auto& matches = exact.empty() ? loose : exact;
        if (matches.size() > 1) {
            throw InputError("'{}' could be {}; give its position from 1", name, listed(matches, " or "));
        }
        if (matches.size() == 1) {
            return matches[0];
        }
        const auto position = parse_integer(name).value_or(0);
        return position >= 1 && position <= std::ssize(table_.column_names) ? std::optional(position - 1)
                                                                            : std::nullopt;
    }

    std::size_t resolve(const std::string& name) const {
        if (const auto column = find(name)) {
            return *column;
        }
        if (!table_.named) {
            throw InputError("it has no column '{}'. It has no header, so give a position from 1 to {}, or {}", name,
                             table_.column_names.size(), options_.asking(settings::header));
        }
        throw InputError("{}", unknown_name_message("column", name, table_.column_names));
    }

    Columns resolve_joined(const std::string& name) const {
        Columns parts;
        for (const auto& part : find(name) ? std::vector{name} : split(name, '+')) {
            parts.push_back(resolve(part));
        }
        return parts;
    }

    Columns text_candidates() {
        for (const auto& [first, second] : known_pairs()) {
            const auto firsts = named_any_of({first});
            const auto seconds = named_any_of({second});
            if (firsts.size() == 1 && seconds.size() == 1) {
                return {firsts[0], seconds[0]};
            }
        }
        for (const auto& tier : known_text_names()) {
            auto columns = named_any_of(tier);
            if (columns.size() == 1) {
                return columns;
            }
            if (columns.size() > 1) {
                throw InputError("the text could be {}; name it with {}", listed(columns, " or "),
                                 options_.spelled(settings::texts));
            }
        }
        const auto could_be_text = [&](std::size_t column) {
            const auto& name = table_.column_names[column];
            const auto is_it = [&](const auto& tier) { return std::ranges::count(tier, name_key(name)) > 0; };
            return !is_identifier_name(name) && std::ranges::none_of(known_label_names(), is_it) &&
                   profile(column).worded * 2 > profile(column).filled;
        };
        auto prose = free_columns([&](auto column) { return could_be_text(column) && profile(column).is_prose(); });
        if (prose.empty()) {
            // Single words can be texts too, where nothing else could.
            prose = free_columns([&](auto column) { return could_be_text(column) && !profile(column).repeats(); });
            prose.resize(prose.size() == 1 ? 1 : 0);
        }
        return without_side_columns(prose);
    }

    /// A place, a name, a date or a remark that few rows have is no second text beside sentences.
    Columns without_side_columns(const Columns& prose) {
        const auto words = [&](std::size_t column) { return profile(column).words / static_cast<double>(rows_); };
        const auto is_gappy = [&](std::size_t column) { return profile(column).filled * 10 < rows_ * 9; };
        if (prose.size() < 2) {
            return prose;
        }
        constexpr double sentence_words = 5;
        const auto longest = std::ranges::max(prose, {}, words);
        Columns texts;
        Columns aside;
        for (const auto column : prose) {
            const bool is_short = words(column) < sentence_words && 2 * words(column) <= words(longest);
            (is_short || (is_gappy(column) && !is_gappy(longest)) ? aside : texts).push_back(column);
        }
        if (!aside.empty()) {
            choice_.notes.push_back(
                fmt::format("Left {} out of the text, as too short or too often empty.", listed(aside, " and ")));
        }
        return texts;
    }

    void guess_texts() {
        const auto columns = text_candidates();
        if (columns.empty()) {
            throw InputError("none of its columns ({}) looks like text; name it with {}",
                             listed(free_columns([](auto) { return true; })), options_.spelled(settings::text));
        }
        if (columns.size() > 2) {
            throw InputError("the text could be {}; name it with {}", listed(columns, " or "),
                             options_.spelled(settings::texts));
        }
        for (const auto column : columns) {
            choice_.texts.push_back({column});
        }
        choice_.notes.push_back(fmt::format("Took {} as the {}; {} chooses another.", listed(columns, " and "),
                                            columns.size() == 2 ? "pair of texts" : "text",
                                            options_.spelled(settings::text)));
    }

    Columns named_as_labels() const {
        for (const auto& tier : known_label_names()) {
            if (auto columns = named_any_of(tier); !columns.empty()) {
                return columns;
            }
        }
        return {};
    }

    /// Neither an id nor the index that pandas writes, and mostly filled.
    bool could_hold_labels(std::size_t column) {
        const auto& values = profile(column);
        const bool is_index = column == 0 && table_.named && table_.column_names[0] == "1" && !values.repeats();
        return !is_index && !is_identifier_name(table_.column_names[column]) && values.filled * 2 > rows_ &&
               values.distinct.size() > 1;
    }

    /// Those that hold nothing but yes and no.
    Columns tick_columns() {
        return free_columns([&](auto column) {
            const auto& values = profile(column).distinct;
            const auto is_tick = [](const std::string& value) { return tick_in(value).has_value(); };
            const auto ticks = static_cast<std::size_t>(std::ranges::count_if(values, is_tick));
            // A stray value is then reported with its row, and costs no label.
            return ticks > 0 && ticks >= values.size() - ticks + (ticks < values.size() ? 1 : 0) &&
                   !is_identifier_name(table_.column_names[column]) && !values.contains("2");
        });
    }

    Columns score_candidates() {
        auto columns = free_columns([&](auto column) {
            const auto& values = profile(column);
            return could_hold_labels(column) && (values.integers + values.fractions) * 2 > values.filled;
        });
        const auto is_whole = [&](auto column) { return !profile(column).is_continuous(); };
        if (!std::ranges::all_of(columns, is_whole)) {
            std::erase_if(columns, is_whole);
        }
        return columns;
    }

    Columns class_candidates() {
        // In a file of a few rows, even labels need not repeat.
        constexpr std::size_t few_rows = 8;
        const auto could_be_label = [&](std::size_t column) {
            const auto& values = profile(column);
            return could_hold_labels(column) && !values.is_prose() && (values.repeats() || rows_ <= few_rows);
        };
        auto columns =
            free_columns([&](auto column) { return could_be_label(column) && !profile(column).is_continuous(); });
        if (columns.empty()) {
            // GoEmotions' "3,17", so that it is named as multi-label.
            columns = free_columns([&](auto column) {
                const auto& values = profile(column);
                return could_be_label(column) && values.comma_fractions == values.fractions &&
                       values.integers >= values.fractions;
            });
        }
        const auto prefer = [&](auto test) {
            if (std::ranges::any_of(columns, test)) {
                std::erase_if(columns, std::not_fn(test));
            }
        };
        prefer([&](auto column) { return profile(column).filled * 10 >= rows_ * 9; });
        prefer([&](auto column) { return profile(column).distinct.size() < profile(column).filled; });
        if (!table_.named) {
            // As in CoLA, where a column of sources stands beside the numbered classes.
            prefer([&](auto column) { return profile(column).is_integral(); });
        }
        return columns;
    }

    Columns label_candidates() {
        const auto named = named_as_labels();
        if (options_.label_form == spec::LabelForm::number) {
            // "score" is the last resort for classes, and a "category" beside it is no number.
            auto scores = score_candidates();
            const auto is_named = [&](auto column) { return is_known_name(table_.column_names[column]); };
            if (std::ranges::any_of(scores, is_named)) {
                std::erase_if(scores, std::not_fn(is_named));
            }
            return scores.empty() ? named : scores;
        }
        if (options_.label_form == spec::LabelForm::set && named.empty()) {
            return free_columns([&](auto column) {
                return could_hold_labels(column) && profile(column).fractions == profile(column).comma_fractions;
            });
        }
        return named.empty() ? class_candidates() : named;
    }

    /// Several columns of yes and no are the labels, unless a column of another sort is named as theirs.
    bool guess_ticks() {
        const auto ticks = tick_columns();
        if (ticks.size() < 2 || !std::ranges::includes(ticks, named_any_of({"label", "labels"}))) {
            return false;
        }
        choice_.ticks = ticks;
        choice_.notes.push_back(fmt::format("Took {} as the labels; {} chooses others.", listed(ticks),
                                            options_.spelled(settings::label_columns)));
        return true;
    }

    void guess_label() {
        if (options_.label_form == spec::LabelForm::set && guess_ticks()) {
            return;
        }
        const auto columns = label_candidates();
        if (columns.size() > 1) {
            const bool are_ticks = !options_.labels_only && std::ranges::includes(tick_columns(), columns);
            throw InputError("the label could be {}; name it with {}{}", listed(columns, " or "),
                             options_.spelled(settings::label),
                             are_ticks ? ", or if each is a label, " + options_.asking(settings::multi_label) : "");
        }
        if (columns.empty()) {
            const auto scores = free_columns([&](auto column) { return profile(column).is_continuous(); });
            choice_.notes.push_back(fmt::format(
                "No column looks like a label; {} names one.{}", options_.spelled(settings::label),
                scores.size() == 1 && !options_.labels_only
                    ? fmt::format(" To predict {}, {}.", listed(scores), options_.asking(settings::regression))
                    : ""));
            return;
        }
        choice_.label = columns[0];
        choice_.notes.push_back(fmt::format("Took {} as the label; {} chooses another.", listed(columns),
                                            options_.spelled(settings::label)));
    }

    Table& table_;
    const ReadOptions& options_;
    ColumnChoice choice_;
    /// Made on first use, as well-known names spare a pass over the file.
    std::vector<ColumnProfile> profiles_;
    std::size_t rows_ = 0;
};

} // namespace

ColumnChoice choose_columns(Table& table, const ReadOptions& options) {
    return ColumnChooser(table, options).choose();
}

std::optional<std::string> label_column_name(const Table& table, const ColumnChoice& choice) {
    std::vector<std::string> names;
    for (const auto column : choice.label ? std::vector{*choice.label} : choice.ticks) {
        names.push_back(table.column_names[column]);
    }
    return names.empty() ? std::nullopt : std::optional(join(names));
}

std::vector<std::string> text_column_names(const Table& table, const ColumnChoice& choice) {
    std::vector<std::string> names;
    for (const auto& columns : choice.texts) {
        std::vector<std::string> parts;
        std::ranges::transform(columns, std::back_inserter(parts),
                               [&](auto column) { return table.column_names[column]; });
        names.push_back(join(parts, "+"));
    }
    return names;
}

} // namespace eigenscope::data
