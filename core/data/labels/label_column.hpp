#pragma once

#include "core/data/labels/labels.hpp"
#include "core/data/reader.hpp"

#include <functional>
#include <string_view>
#include <unordered_map>

namespace eigenscope::data {

/// Turns the cells of a column into labels, for every kind of file. What a cell means depends on the other cells, so
/// all of them are added first.
class LabelColumn {
public:
    struct Value {
        std::string cell;
        /// Where the value first occurs, such as "line 7".
        std::string place;
        std::size_t rows = 0;
        /// Set by `settle`. Empty if the cell marks a missing label.
        std::string label;
    };

    /// `name` is empty for a bare list of labels.
    LabelColumn(std::string name, const ReadOptions& options);

    /// Whether a cell that is not empty could be the placeholder that an unlabelled test set has in this column.
    bool may_be_missing(std::string_view cell) const;

    /// Returns the position of the cell's value. Throws InputError well beyond the limit on classes.
    std::size_t add(std::string_view cell, const std::function<std::string()>& place);

    /// Gives each value its label, and notes every change and doubt. Throws InputError for fractions, several labels in
    /// a cell, or too many classes. These are faults of the whole column, so skipping rows does not mend them.
    void settle(std::vector<std::string>& notes);

    const std::vector<Value>& values() const { return values_; }

    /// Returns, for each value, why its rows cannot be used. An entry is empty unless the value marks a missing label.
    std::vector<std::string> problems() const;

    /// Returns advice on keeping a missing-label marker as a class, without a full stop, or an empty string.
    std::string advice_on_marker(const Value& value) const;

private:
    void unwrap_lists();
    void clear_markers(std::vector<std::string>& notes);
    void refuse_other_tasks() const;
    void unify_spellings(std::vector<std::string>& notes);
    [[noreturn]] void refuse_several(const Value& value) const;
    [[noreturn]] void refuse_class_count() const;
    std::string asking_for_scores() const;
    std::string where(const Value& value) const;

    std::string name_;
    const ReadOptions& options_;
    LabelIndex missing_;
    LabelIndex kept_;
    std::vector<Value> values_;
    std::unordered_map<std::string, std::size_t> positions_;
};

} // namespace eigenscope::data
