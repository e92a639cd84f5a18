#include "core/results/examples/text_groups.hpp"

#include "core/base/strings.hpp"
#include "core/data/tasks/label_format.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {

namespace {

class GroupNamer {
public:
    GroupNamer(const Source& source, const VectorAddress& address, const Sample& sample, const std::vector<float>& lost)
        : member_(source.member(address.run)), rows_(source.cache->rows(member_.rows(address.split))),
          vocabulary_(source.cache->vocabulary(member_.rows(address.split))), sample_(sample), lost_(lost) {}

    TextGroup named(const analysis::ChangedGroup& changed) const {
        using enum analysis::ChangedGroup::Change;
        TextGroup group{.change = std::array{"merged", "split", "torn"}.at(static_cast<std::size_t>(changed.change)),
                        .examples = examples_at(changed.rows())};
        if (changed.change != merged) {
            group.words = vocabulary_->distinctive(group.examples, words_per_name);
        }
        const std::string whole = counted(group.examples.size(), "text") + about(group.words, group.examples);
        std::vector<std::string> parts;
        for (const auto& part : changed.change == torn ? decltype(changed.parts)() : changed.parts) {
            // What the parts of a split have in common already names the whole.
            const auto examples = examples_at(part);
            const auto words = vocabulary_->distinctive(examples, words_per_name,
                                                        changed.change == split ? std::span(group.examples)
                                                                                : std::span<std::int64_t>());
            std::ranges::copy_if(words, std::back_inserter(group.words),
                                 [&](const std::string& word) { return std::ranges::count(group.words, word) == 0; });
            parts.push_back((parts.empty() && changed.change == merged ? counted(part.size(), "text")
                                                                       : std::to_string(part.size())) +
                            about(words, examples, changed.change == split ? label_of(group.examples) : ""));
        }
        if (parts.size() > most_named_parts) {
            const std::size_t more = parts.size() - most_named_parts + 1;
            parts.resize(most_named_parts);
            parts.back() = fmt::format("{} smaller parts", more);
        }
        if (changed.change == merged) {
            group.predicate =
                fmt::format("merged {} with {}", parts.front(), enumerated({parts.begin() + 1, parts.end()}));
        } else if (changed.change == split) {
            group.predicate = fmt::format("split {} into {}", whole, enumerated(parts));
        } else {
            const auto left = examples_at(changed.left);
            group.predicate = fmt::format("tore {} from their neighbours{}", whole,
                                          about(vocabulary_->distinctive(left, words_per_name), left));
        }
        group.example = std::ranges::max(group.examples, {}, [&](std::int64_t example) {
            const std::string text = ascii_lower((*rows_)[example].text);
            return std::pair(
                std::ranges::count_if(group.words,
                                      [&](const std::string& word) { return text.find(word) != std::string::npos; }),
                lost_[example]);
        });
        return group;
    }

private:
    static constexpr std::size_t words_per_name = 3;
    static constexpr std::size_t most_named_parts = 4;

    /// Unlike `listed`, this keeps parts that read alike.
    static std::string enumerated(std::vector<std::string> parts) {
        const std::string last = parts.back();
        parts.pop_back();
        return parts.empty() ? last : join(parts) + " and " + last;
    }

    std::vector<std::int64_t> examples_at(const std::vector<std::uint32_t>& positions) const {
        std::vector<std::int64_t> examples(positions.size());
        std::ranges::transform(positions, examples.begin(), [&](std::size_t row) { return sample_.examples.at(row); });
        return examples;
    }

    /// The commonest prediction of the examples and its count, or nothing without a head.
    std::vector<std::pair<std::string, std::size_t>>
    prediction_counts(const std::vector<std::int64_t>& examples) const {
        if (sample_.predictions.empty() || sample_.label_names.empty()) {
            return {};
        }
        std::vector<std::size_t> counts(sample_.label_names.size());
        for (const std::int64_t example : examples) {
            if (const int predicted = sample_.predictions.at(std::ranges::lower_bound(sample_.examples, example) -
                                                             sample_.examples.begin());
                predicted >= 0) {
                ++counts.at(predicted);
            }
        }
        const auto most = std::ranges::max_element(counts);
        return {{"predicted " + sample_.label_names[most - counts.begin()], *most}};
    }

    /// Such as "mostly positive", or an empty string if no label or prediction has four in five of the examples.
    std::string label_of(const std::vector<std::int64_t>& examples) const {
        auto labels = label_counts(member_, *rows_, examples);
        if (labels.empty()) {
            labels = prediction_counts(examples);
        }
        return labels.empty() || 5 * labels.front().second < 4 * examples.size() ? ""
                                                                                 : "mostly " + labels.front().first;
    }

    /// Such as " on “film, plot” (mostly positive)". Either part may be missing, and a label that is `known` is.
    std::string about(const std::vector<std::string>& words, const std::vector<std::int64_t>& examples,
                      const std::string& known = {}) const {
        const std::string label = label_of(examples);
        return (words.empty() ? "" : " on “" + join(words) + "”") +
               (label.empty() || label == known ? "" : " (" + label + ")");
    }

    Member member_;
    std::shared_ptr<const std::vector<store::Row>> rows_;
    std::shared_ptr<const Vocabulary> vocabulary_;
    const Sample& sample_;
    const std::vector<float>& lost_;
};

bool can_compare(const Sample& sample) {
    return !sample.vectors.empty() &&
           std::ranges::all_of(sample.vectors.values, [](float value) { return std::isfinite(value); });
}

} // namespace

std::shared_ptr<const TextChanges> text_changes(const Source& source, const VectorAddress& address,
                                                const Progress& progress) {
    const store::RowsRef rows = source.member(address.run).rows(address.split);
    return source.cache->derived("changes in " + source.cache->key_of(address) + rows.file, [&] {
        const auto after = source.cache->sample(address);
        const auto before = source.cache->reference_sample(address, source.record(address.run));
        TextChanges changes;
        // Threads may read one sample twice, so its address says whether it is its own reference.
        const auto reference = reference_of(address, source.record(address.run));
        const bool is_reference = reference && reference->run == address.run && reference->step == address.step;
        if (is_reference || !can_compare(*before) || !can_compare(*after)) {
            return changes;
        }
        const analysis::Changes found = analysis::changes_between(before->vectors, after->vectors, progress);
        changes.lost.assign(rows.count, NAN);
        for (std::size_t row = 0; row < found.lost.size(); ++row) {
            changes.lost.at(after->examples.at(row)) = found.lost[row];
        }
        const GroupNamer namer(source, address, *after, changes.lost);
        std::ranges::transform(found.groups, std::back_inserter(changes.groups),
                               [&](const auto& group) { return namer.named(group); });
        return changes;
    });
}

std::vector<std::pair<std::string, std::size_t>> label_counts(const Member& member, const std::vector<store::Row>& rows,
                                                              std::span<const std::int64_t> examples) {
    const bool searches = member.kind().has(spec::Capability::documents);
    const data::LabelFormat& format = data::label_format(member.kind().name);
    std::map<std::string, std::size_t> counts;
    for (const std::int64_t example : examples) {
        const store::Row& row = rows.at(example);
        for (const std::string& label :
             !searches ? format.names_in(row.label)
                       : std::vector{row.columns.contains("class") ? row.columns.at("class") : ""}) {
            ++counts[label];
        }
    }
    counts.erase("");
    std::vector<std::pair<std::string, std::size_t>> commonest(counts.begin(), counts.end());
    std::ranges::stable_sort(commonest, std::greater(), &std::pair<std::string, std::size_t>::second);
    return commonest;
}

} // namespace eigenscope::results
