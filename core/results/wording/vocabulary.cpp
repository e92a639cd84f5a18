#include "core/results/wording/vocabulary.hpp"

#include "core/analysis/parallel.hpp"
#include "core/analysis/space.hpp"
#include "core/base/strings.hpp"

#include <fmt/format.h>
#include <unicode/brkiter.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>

namespace eigenscope::results {

namespace {

/// Other languages' function words are spread evenly enough for the scores to pass them over.
bool is_english_function_word(const std::string& word) {
    static const auto words = [] {
        const auto list =
            split("ca ll re ve wo about after all also am an and any are as at be because been before being but by can "
                  "could did do "
                  "does for from had has have he her here him his how if in into is it it's its i'm i've just may me "
                  "more most much my no nor not n't of off on one only or other our out over she should so some such "
                  "than that that's the their them then there these they this those through to too under up us very "
                  "was we were what when where which while who why will with would you your",
                  ' ');
        return std::set(list.begin(), list.end());
    }();
    return words.contains(word);
}

class WordBreaker {
public:
    WordBreaker() {
        UErrorCode status = U_ZERO_ERROR;
        breaks_.reset(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
        if (U_FAILURE(status) != 0) {
            throw std::runtime_error(fmt::format("ICU cannot break words: {}", u_errorName(status)));
        }
    }

    /// The distinct words at the start of the row's texts, in lower case, without numbers or single letters.
    std::set<std::string> words_of(const store::Row& row) {
        constexpr std::size_t most_bytes = 1500;
        constexpr int longest_word = 24;
        auto text = icu::UnicodeString::fromUTF8(row.text.substr(0, most_bytes) + '\n' +
                                                 row.text_pair.value_or("").substr(0, most_bytes));
        breaks_->setText(text.toLower(icu::Locale::getRoot()).findAndReplace(u"’", u"'"));
        std::set<std::string> words;
        for (int start = breaks_->first(), end = breaks_->next(); end != icu::BreakIterator::DONE;
             start = std::exchange(end, breaks_->next())) {
            const bool is_long_enough = end - start > 1 || u_hasBinaryProperty(text[start], UCHAR_IDEOGRAPHIC) != 0;
            if (std::string word; breaks_->getRuleStatus() >= UBRK_WORD_LETTER && is_long_enough &&
                                  end - start <= longest_word &&
                                  !is_english_function_word(text.tempSubStringBetween(start, end).toUTF8String(word))) {
                words.insert(std::move(word));
            }
        }
        return words;
    }

private:
    std::unique_ptr<icu::BreakIterator> breaks_;
};

/// The Kullback–Leibler divergence of one share from another.
double divergence(double share, double expected) {
    const auto term = [](double own, double usual) {
        return own > 1e-9 ? own * std::log(own / std::max(usual, 1e-9)) : 0;
    };
    return term(share, expected) + term(1 - share, 1 - expected);
}

/// Whether one word is the other with a short ending, as a plural is.
bool is_form_of(std::string_view first, std::string_view second) {
    const auto [shorter, longer] = std::ranges::minmax(first, second, {}, &std::string_view::size);
    return shorter.size() >= 3 && longer.starts_with(shorter) &&
           longer.size() - shorter.size() <= (shorter.size() > 4 ? 3U : 1U) &&
           static_cast<unsigned char>(longer.back()) < 0x80;
}

} // namespace

Vocabulary::Vocabulary(std::shared_ptr<const std::vector<store::Row>> rows) : rows_(std::move(rows)) {
    const std::vector<std::uint32_t> sample = analysis::sampled_rows(rows_->size(), 20'000);
    std::vector<std::set<std::string>> texts(sample.size());
    analysis::parallel_ranges(sample.size(), 512, [&](std::size_t first, std::size_t last) {
        WordBreaker breaker;
        for (std::size_t text = first; text < last; ++text) {
            texts[text] = breaker.words_of((*rows_)[sample[text]]);
        }
    });
    for (std::size_t text = 0; text < sample.size(); ++text) {
        std::vector<std::uint32_t>& own = sampled_[sample[text]];
        for (const std::string& word : texts[text]) {
            const auto [known, is_new] = numbers_.try_emplace(word, words_.size());
            if (is_new) {
                words_.push_back(word);
                shares_.push_back(0);
            }
            shares_[own.emplace_back(known->second)] += 1.0 / static_cast<double>(sample.size());
        }
    }
}

std::pair<std::unordered_map<std::uint32_t, double>, double>
Vocabulary::shares_in(std::span<const std::int64_t> examples) const {
    const std::size_t count = std::min<std::size_t>(examples.size(), sampled_.size() < rows_->size() ? 200 : 2000);
    std::unordered_map<std::uint32_t, double> shares;
    std::optional<WordBreaker> breaker;
    for (std::size_t pick = 0; pick < count; ++pick) {
        const std::int64_t example = examples[pick * examples.size() / count];
        const auto add = [&](std::uint32_t word) { shares[word] += 1.0 / static_cast<double>(count); };
        if (const auto known = sampled_.find(example); known != sampled_.end()) {
            std::ranges::for_each(known->second, add);
            continue;
        }
        for (const std::string& word : (breaker ? *breaker : breaker.emplace()).words_of(rows_->at(example))) {
            if (const auto number = numbers_.find(word); number != numbers_.end()) {
                add(number->second);
            }
        }
    }
    return {std::move(shares), count};
}

std::vector<std::string> Vocabulary::distinctive(std::span<const std::int64_t> examples, std::size_t count,
                                                 std::span<const std::int64_t> among) const {
    // Chance reaches this for one word in two thousand.
    constexpr double least_g_statistic = 12;
    const auto [own, size] = shares_in(examples);
    auto usual = shares_in(among).first;
    const double others = static_cast<double>(among.empty() ? rows_->size() : among.size()) - size;
    std::vector<std::pair<double, std::string_view>> scored;
    for (const auto [word, share] : own) {
        const double expected = among.empty() ? shares_[word] : usual[word];
        const double elsewhere = std::clamp(expected + (expected - share) * size / std::max(others, 1.0), 0.0, 1.0);
        const double g_statistic = 2 * (size * divergence(share, expected) + others * divergence(elsewhere, expected));
        if (share * size + 0.5 > fewest_texts && share > 1.25 * expected && g_statistic > least_g_statistic) {
            // This is class-based TF-IDF, with the share beyond the usual one as the frequency.
            scored.emplace_back((expected - share) * std::log(1 + 1 / shares_[word]), words_[word]);
        }
    }
    std::ranges::sort(scored);
    std::vector<std::string> words;
    for (const auto& [score, word] : scored) {
        if (words.size() < count &&
            std::ranges::none_of(words, [&](const std::string& other) { return is_form_of(other, word); })) {
            words.emplace_back(word);
        }
    }
    return words;
}

std::size_t Vocabulary::bytes() const {
    return 160 * words_.size() + 400 * sampled_.size();
}

} // namespace eigenscope::results
