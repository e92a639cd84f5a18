#include "core/data/columns.hpp"

#include "core/base/strings.hpp"
#include "core/data/column_survey.hpp"
#include "core/data/retrieval/pair_table.hpp"

#include <algorithm>

namespace eigenscope::data {

namespace {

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
        if (!options_.label_columns.empty() && (options_.label || !options_.kind_has(spec::Capability::label_sets))) {
            throw InputError("{} is for sets of labels in place of {}; {}", options_.spelled(settings::label_columns),
                             options_.spelled(settings::label),
                             options_.label ? "keep one" : options_.asking(spec::Capability::label_sets));
        }
        for (const auto& name : options_.ignore_labels ? std::vector<std::string>() : options_.label_columns) {
            choice_.indicators.push_back(resolve(name));
        }
        for (const auto& name : options_.text) {
            choice_.texts.push_back(resolve_joined(name));
        }
        for (const auto& name : options_.keep) {
            choice_.kept.push_back(resolve(name));
        }
        if (choice_.label && survey_.is_text(*choice_.label)) {
            throw InputError("the column '{}' cannot be both text and label", table_.column_names[*choice_.label]);
        }
        follow_training_file();
        if (choice_.texts.empty() && !options_.labels_only) {
            guess_texts();
        }
        if (!choice_.label && choice_.indicators.empty() && !options_.ignore_labels) {
            guess_label(survey_, options_, choice_);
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

    /// Prefers the training file's columns, since a guess from this file's few rows could choose different ones.
    void follow_training_file() {
        const auto is_free = [&](const std::string& name) {
            // A position says nothing about another file.
            return !parse_integer(name) &&
                   survey_.free_columns([&](auto column) { return survey_.name(column) == name; }).size() == 1;
        };
        if (choice_.texts.empty() && std::ranges::all_of(options_.usual_text, is_free)) {
            std::ranges::for_each(options_.usual_text, [&](auto& name) { choice_.texts.push_back({resolve(name)}); });
        }
        if (choice_.label || !choice_.indicators.empty() || options_.ignore_labels) {
            return;
        }
        const auto& indicators = options_.usual_label_columns;
        if (std::ranges::none_of(indicators, is_free)) {
            const auto& label = options_.usual_label;
            choice_.label = label && is_free(*label) ? find(*label) : std::nullopt;
            return;
        }
        for (const auto& name : indicators) {
            const auto column = find(name);
            if (!column) {
                throw InputError("it lacks the training file's label column '{}', so no row says whether it has that "
                                 "label; add the column, or name the others with {}",
                                 name, options_.spelled(settings::label_columns));
            }
            choice_.indicators.push_back(*column);
        }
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
            throw InputError("'{}' could be {}; give its position from 1", name, survey_.listed(matches, " or "));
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
        if (const auto named = named_pair_columns(table_.column_names);
            !named.empty() && options_.kind_has(spec::Capability::scored_from_vectors)) {
            return {resolve(named.front()), resolve(named.back())};
        }
        for (const auto& [first, second] : known_pairs()) {
            const auto firsts = survey_.named_any_of({first});
            const auto seconds = survey_.named_any_of({second});
            if (firsts.size() == 1 && seconds.size() == 1) {
                return {firsts[0], seconds[0]};
            }
        }
        for (const auto& tier : known_text_names()) {
            auto columns = survey_.named_any_of(tier);
            if (columns.size() == 1) {
                return columns;
            }
            if (columns.size() > 1) {
                throw InputError("the text could be {}; name it with {}", survey_.listed(columns, " or "),
                                 options_.spelled(settings::texts));
            }
        }
        const auto could_be_text = [&](std::size_t column) {
            const auto& name = table_.column_names[column];
            const auto is_it = [&](const auto& tier) { return std::ranges::count(tier, name_key(name)) > 0; };
            return !is_identifier_name(name) && std::ranges::none_of(known_label_names(), is_it) &&
                   survey_.profile(column).worded * 2 > survey_.profile(column).filled;
        };
        auto prose = survey_.free_columns(
            [&](auto column) { return could_be_text(column) && survey_.profile(column).is_prose(); });
        if (prose.empty()) {
            // A column of single words can be the text too, if there is no other candidate.
            prose = survey_.free_columns(
                [&](auto column) { return could_be_text(column) && !survey_.profile(column).repeats(); });
            prose.resize(prose.size() == 1 ? 1 : 0);
        }
        // A query is often far shorter than its document.
        return prose.size() == 2 && options_.kind_has(spec::Capability::documents) ? prose
                                                                                   : without_side_columns(prose);
    }

    /// Drops short or often empty columns, such as places, names and dates, which are not the second text of a pair.
    Columns without_side_columns(const Columns& prose) {
        const auto words = [&](auto column) {
            return survey_.profile(column).words / static_cast<double>(survey_.rows());
        };
        const auto is_gappy = [&](auto column) { return survey_.profile(column).filled * 10 < survey_.rows() * 9; };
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
            choice_.notes.push_back(fmt::format("Left {} out of the text, as too short or too often empty.",
                                                survey_.listed(aside, " and ")));
        }
        return texts;
    }

    void guess_texts() {
        const auto columns = text_candidates();
        if (columns.empty()) {
            throw InputError("none of its columns ({}) looks like text; name it with {}",
                             survey_.listed(survey_.free_columns([](auto) { return true; })),
                             options_.spelled(settings::text));
        }
        if (columns.size() > 2) {
            throw InputError("the text could be {}; name it with {}", survey_.listed(columns, " or "),
                             options_.spelled(settings::texts));
        }
        for (const auto column : columns) {
            choice_.texts.push_back({column});
        }
        choice_.notes.push_back(fmt::format("Took {} as the {}; {} chooses another.", survey_.listed(columns, " and "),
                                            columns.size() == 2 ? "pair of texts" : "text",
                                            options_.spelled(settings::text)));
    }

    Table& table_;
    const ReadOptions& options_;
    ColumnChoice choice_;
    ColumnSurvey survey_{table_, choice_};
};

} // namespace

ColumnChoice choose_columns(Table& table, const ReadOptions& options) {
    return ColumnChooser(table, options).choose();
}

std::optional<std::string> label_column_name(const Table& table, const ColumnChoice& choice) {
    std::vector<std::string> names;
    for (const auto column : choice.label ? std::vector{*choice.label} : choice.indicators) {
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
