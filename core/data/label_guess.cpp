// Guesses which columns hold the labels. If a message advises another kind of task and names a column, the guess for
// that kind must be the same column.

#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/label_candidates.hpp"
#include "core/data/labels/labels.hpp"
#include "core/data/tasks/label_format.hpp"

namespace eigenscope::data {
namespace {

class LabelGuesser {
public:
    LabelGuesser(ColumnSurvey& survey, const ReadOptions& options, ColumnChoice& choice)
        : survey_(survey), options_(options), choice_(choice), candidates_(survey, choice) {}

    void guess() {
        const bool takes_sets = options_.kind_has(spec::Capability::label_sets);
        if (const auto indicators = takes_sets ? candidates_.find_indicators() : Columns(); !indicators.empty()) {
            take_indicators(indicators);
            return;
        }
        const auto columns = label_format(options_.kind).candidates(candidates_);
        if (columns.size() > 1) {
            throw InputError("the label could be {}; name it with {}{}", survey_.listed(columns, " or "),
                             options_.spelled(settings::label),
                             may_advise_kind() && !candidates_.find_indicators().empty()
                                 ? ", or if each is a label, " + options_.asking(spec::Capability::label_sets)
                                 : "");
        }
        if (columns.empty()) {
            choice_.notes.push_back(fmt::format("No column looks like a label; {} names one.{}",
                                                options_.spelled(settings::label), other_kinds()));
            return;
        }
        choice_.notes.push_back(fmt::format("Took {} as the label; {} chooses another.{}", survey_.listed(columns),
                                            options_.spelled(settings::label),
                                            candidates_.named_as_labels().empty() ? other_kinds() : ""));
        choice_.label = columns[0];
    }

private:
    /// Only the default kind may have been left unchosen.
    bool may_advise_kind() const { return spec::task_position(options_.kind) == 0 && !options_.labels_only; }

    /// Returns advice on the columns that could be read as scores or as sets of labels.
    std::string other_kinds() {
        if (!may_advise_kind()) {
            return {};
        }
        std::string advice;
        const auto scores = candidates_.score_candidates();
        if (!scores.empty() && survey_.profile(scores[0]).has_fractional_numbers() &&
            !candidates_.joins_labels(scores[0])) {
            advice = fmt::format(" To predict {}, {}{}.", survey_.listed(scores, " or "),
                                 options_.asking(spec::Capability::numeric_labels),
                                 scores.size() == 1 ? ""
                                                    : fmt::format(" and name one, as in {} {}",
                                                                  options_.spelled(settings::named_label),
                                                                  quoted_text(survey_.name(scores[0]))));
        }
        auto sets = candidates_.find_indicators();
        if (const auto joined = candidates_.set_candidates();
            sets.empty() && joined.size() == 1 && candidates_.joins_labels(joined[0])) {
            sets = joined;
        }
        return sets.empty() ? advice
                            : fmt::format("{} To predict sets of labels from {}, {}.", advice, survey_.listed(sets),
                                          options_.asking(spec::Capability::label_sets));
    }

    void take_indicators(const Columns& indicators) {
        choice_.indicators = indicators;
        const auto doubtful = candidates_.doubtful_indicators();
        choice_.notes.push_back(fmt::format(
            "Took {} as the labels{}; {} chooses others.", survey_.listed(indicators),
            doubtful.empty() ? "" : fmt::format(", but not {}, with values besides 1 and 0", survey_.listed(doubtful)),
            options_.spelled(settings::label_columns)));
    }

    ColumnSurvey& survey_;
    const ReadOptions& options_;
    ColumnChoice& choice_;
    LabelCandidates candidates_;
};

} // namespace

void guess_label(ColumnSurvey& survey, const ReadOptions& options, ColumnChoice& choice) {
    LabelGuesser(survey, options, choice).guess();
}

} // namespace eigenscope::data
