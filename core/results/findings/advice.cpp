// The advice on which method to use, in words. statistics/trade_off.cpp makes the choice.

#include "core/base/strings.hpp"
#include "core/results/findings/rules.hpp"
#include "core/results/wording/lists.hpp"
#include "core/results/wording/names.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

using Status = Standing::Status;

/// The advice is sure, or fairly sure, if the interval rules out that it costs this many points of score.
constexpr double sure_within = 1;
constexpr double fairly_sure_within = 5;
/// Below this kept share, in per cent, the advice says how to win more back.
constexpr double well_kept = 90;

class Adviser {
public:
    Adviser(const RunTable& table, std::size_t condition, const TradeOff& trade)
        : table_(table), condition_(condition), trade_(trade), metric_(metric_words(trade.metric.name)),
          kept_(kept_words(trade.sets)) {}

    Finding finding() {
        const std::string claim = trade_.advised ? claim_for(trade_.methods[*trade_.advised]) : claim_for_none();
        if (!std::isnan(trade_.pretrained_score)) {
            grounds_.insert(grounds_.begin(),
                            fmt::format("The pre-trained model's {} is {:.1f}.", metric_, trade_.pretrained_score));
        }
        if (const std::size_t waiting = unfinished_runs(); waiting > 0) {
            grounds_.push_back(fmt::format("{} {} not finished, so this may change.", counted(waiting, "run"),
                                           waiting == 1 ? "has" : "have"));
        }
        const Subject subject{table_, condition_, trade_.advised ? trade_.methods[*trade_.advised].series : ""};
        std::string sentence =
            table_.study().conditions.size() > 1 ? fmt::format("On {}, {}", subject.condition_words(), claim) : claim;
        // A method's name keeps its case.
        if (subject.series.empty() || !sentence.starts_with(subject.series) || trade_.methods.size() > 1) {
            sentence[0] = static_cast<char>(std::toupper(sentence[0]));
        }
        const std::string grounds = join(grounds_, " ");
        Finding found =
            subject.finding(Finding::Rank::advice, sentence + (grounds.empty() ? "" : " ") + grounds, "findings");
        found.recommendation = {sentence, grounds};
        found.more_seeds = more_seeds_;
        return found;
    }

private:
    std::string score_text(const Standing& method) const {
        return fmt::format("{:.{}f}", method.score.value, method.score.decimals);
    }

    /// A difference in the score, with its interval.
    std::string shortfall_text(const Standing& method) const {
        const std::string interval = method.shortfall.interval_words(method.score.decimals);
        return fmt::format("{:+.{}f}{}{}", method.shortfall.value, method.score.decimals,
                           trade_.metric.unit == "%" ? " points" : "", interval.empty() ? "" : " (" + interval + ")");
    }

    std::size_t unfinished_runs() const {
        return std::ranges::count_if(table_.study().runs, [&](const store::StudyRun& entry) {
            const store::Status status = table_.source().record(entry.id).status;
            return entry.condition == condition_ && status != store::Status::finished && status != store::Status::error;
        });
    }

    std::string why_nothing_kept() const {
        return trade_.sets.empty() ? "what the model kept was not measured"
                                   : "the pre-trained model is near chance on every other task";
    }

    void say_how_to_measure() {
        grounds_.emplace_back(trade_.sets.empty()
                                  ? "These runs have no retention scores. Runs that are launched now get them."
                                  : "To see what is lost, add a task that the model can do, with fine_tune = false.");
    }

    std::string claim_for_none() {
        if (!trade_.best_scorer) {
            grounds_.emplace_back("The warnings give the likely causes.");
            return std::isnan(trade_.pretrained_score)
                       ? "no method can be advised, because no run learned the task."
                       : "keep the pre-trained model, because every run ended below it.";
        }
        std::vector<std::string> names;
        names.reserve(trade_.methods.size());
        for (const Standing& method : trade_.methods) {
            names.push_back(method.status == Status::candidate ? method.series : "");
        }
        const Standing& best = trade_.methods[*trade_.best_scorer];
        grounds_.push_back(fmt::format("{} has the best {} ({}).", best.series, metric_, score_text(best)));
        if (trade_.has_kept_shares()) {
            return fmt::format("no method can be advised: {} are not shown to differ in {}, and what they kept was not "
                               "measured.",
                               listed(names, "and"), metric_);
        }
        say_how_to_measure();
        return fmt::format("no method can be advised: {} are not shown to differ in {}, and {}.", listed(names, "and"),
                           metric_, why_nothing_kept());
    }

    std::string claim_for_only(const Standing& own) {
        const std::string opening =
            fmt::format("{} is the only method so far: its {} is {}", own.series, metric_, score_text(own));
        if (own.kept.count == 0) {
            say_how_to_measure();
            return fmt::format("{}, and {}.", opening, why_nothing_kept());
        }
        if (own.kept.value < well_kept) {
            grounds_.emplace_back("To keep more, compare it with another method, such as one that holds the "
                                  "representations or mixes the weights with the pre-trained ones.");
        }
        return fmt::format("{}, and it keeps {:.0f}% of the pre-trained model's {}.", opening, own.kept.value, kept_);
    }

    std::string claim_for(const Standing& own) {
        if (own.failed_runs > 0) {
            grounds_.push_back(fmt::format("{} failed in {} of {}{}.", own.series, own.failed_runs,
                                           counted(own.score.count, "run"),
                                           trade_.methods.size() > 1 ? ", but no method failed less often" : ""));
            doubt(Confidence::tentative);
        }
        if (trade_.methods.size() == 1) {
            return claim_for_only(own);
        }
        const std::string reason = own.kept.count == 0   ? reason_from_score(own)
                                   : trade_.nothing_lost ? reason_without_loss(own)
                                                         : reason_from_retention(own);
        mention_passed_over(own);
        if (own.kept.count > 0 && own.kept.value < well_kept) {
            grounds_.emplace_back("Tracing a run's path back to the pre-trained weights may win more back, without "
                                  "training.");
        }
        weigh_seeds();
        doubt(unfinished_runs() > 0 ? Confidence::tentative : Confidence::sure);
        constexpr std::array levels{"sure", "fairly sure", "tentative"};
        return fmt::format("use {} ({}): {}.", own.series, levels.at(static_cast<std::size_t>(confidence_)), reason);
    }

    std::string others_words() const {
        const auto any = [&](Status status) {
            return std::ranges::count(trade_.methods, status, &Standing::status) > 0;
        };
        const auto other =
            std::ranges::find_if(trade_.methods, [](const Standing& own) { return own.status != Status::candidate; });
        return fmt::format("{} {}", trade_.methods.size() == 2 ? other->series : "every other method",
                           !any(Status::failed)        ? "scores worse"
                           : any(Status::scores_worse) ? "scores worse or failed"
                                                       : "failed");
    }

    std::string reason_from_score(const Standing& own) {
        doubt(Confidence::tentative);
        if (!trade_.has_kept_shares()) {
            say_how_to_measure();
        }
        return fmt::format("its {} is {} and {}, but {}", metric_, score_text(own), others_words(),
                           trade_.has_kept_shares() ? "what it kept was not measured" : why_nothing_kept());
    }

    std::string reason_without_loss(const Standing& own) {
        std::vector<std::string> names;
        for (const Standing* other : trade_.keepers()) {
            names.push_back(other == &own ? "" : other->series);
        }
        grounds_.push_back(
            fmt::format("{} would do too, since no difference in {} is shown.", listed(names, "or"), metric_));
        doubt(Confidence::fairly_sure);
        return fmt::format("it has the best {} ({}), and loses next to nothing of the pre-trained model's {}", metric_,
                           score_text(own), kept_);
    }

    std::string reason_from_retention(const Standing& own) {
        const auto keepers = trade_.keepers();
        const std::string keeps = fmt::format("it keeps {:.0f}% of the pre-trained model's {}", own.kept.value, kept_);
        if (std::ranges::count(trade_.methods, Status::candidate, &Standing::status) == 1) {
            return fmt::format("{}, and {}", keeps, others_words());
        }
        std::string against;
        if (keepers.size() > 1) {
            const auto baseline = std::ranges::find(keepers.begin() + 1, keepers.end(), table_.study().baseline,
                                                    [](const Standing* other) { return other->series; });
            const Standing& reference = baseline != keepers.end() ? **baseline : *keepers[1];
            against = fmt::format(", against {:.0f}% for {}", reference.kept.value, reference.series);
            weigh_lead(own, reference, *keepers[1]);
            if (own.rival.empty()) {
                weigh_best_score(own, reference);
            }
        } else {
            grounds_.emplace_back("What the other methods kept was not measured.");
            doubt(Confidence::tentative);
        }
        if (own.rival.empty()) {
            return fmt::format("{}{}, and has the best {} ({})", keeps, against, metric_, score_text(own));
        }
        const Standing& rival = *std::ranges::find(trade_.methods, own.rival, &Standing::series);
        weigh_shortfall(own);
        return fmt::format("{}{}, and its {} is not shown to be worse ({} against {}{})", keeps, against, metric_,
                           score_text(own), score_text(rival),
                           against.ends_with(rival.series) ? "" : " for " + rival.series);
    }

    void weigh_lead(const Standing& own, const Standing& reference, const Standing& runner_up) {
        const auto lead_over = [&](const Standing& other) {
            return estimated_difference(own.kept, other.kept, INFINITY);
        };
        const Estimate lead = lead_over(reference);
        const bool is_shown = lead.verdict() == "higher";
        grounds_.push_back(fmt::format("Its lead over {} in what is kept is {:.1f} points{}{}.", reference.series,
                                       lead.value, lead.has_interval() ? " (" + lead.interval_words() + ")" : "",
                                       is_shown ? "" : ", which may be chance"));
        doubt(is_shown ? Confidence::sure : Confidence::tentative);
        if (&runner_up != &reference && lead_over(runner_up).verdict() != "higher") {
            grounds_.push_back(
                fmt::format("{} is not shown to keep less ({:.0f}%).", runner_up.series, runner_up.kept.value));
            doubt(Confidence::fairly_sure);
        }
    }

    /// The best mean score may still be worse than another.
    void weigh_best_score(Standing own, const Standing& other) {
        own.rival = other.series;
        own.shortfall = estimated_difference(own.score, other.score, trade_.metric.widest_difference());
        weigh_shortfall(own);
    }

    /// "Not shown to be worse" may only mean that the test lacks power, so this says how large the cost could be.
    void weigh_shortfall(const Standing& own) {
        const auto [low, high] = own.shortfall.interval;
        const double cost = trade_.metric.better == Better::lower ? high : -low;
        // A score that is not in per cent has no points, so hundredths of it stand in.
        const double point = trade_.metric.unit == "%" ? 1 : std::abs(own.score.value) / 100;
        grounds_.push_back(
            fmt::format("{}'s {} differs from {}'s by {}{}.", own.series, metric_, own.rival, shortfall_text(own),
                        std::isnan(cost) ? ", which cannot be tested"
                        : cost > sure_within * point
                            ? fmt::format(", so it may be worse by as much as {:.{}f}", cost, own.score.decimals)
                            : ""));
        doubt(cost <= sure_within * point          ? Confidence::sure
              : cost <= fairly_sure_within * point ? Confidence::fairly_sure
                                                   : Confidence::tentative);
    }

    /// Says why the methods that keep more, or have the better mean score, are not advised. It names two at most.
    void mention_passed_over(const Standing& own) {
        // The shares are printed as whole numbers.
        const auto keeps_more = [&](const Standing& other) {
            return std::round(other.kept.value) > std::round(own.kept.value);
        };
        std::vector<const Standing*> others;
        for (const Standing& other : trade_.methods) {
            if (other.status != Status::candidate &&
                (keeps_more(other) || trade_.metric.beats(other.score.value, own.score.value))) {
                others.push_back(&other);
            }
        }
        std::ranges::stable_sort(others, [&](const Standing* first, const Standing* second) {
            return trade_.metric.beats(first->score.value, second->score.value);
        });
        others.resize(std::min<std::size_t>(others.size(), 2));
        for (const Standing* other : others) {
            const std::string merit = keeps_more(*other)
                                          ? fmt::format("keeps more ({:.0f}%)", other->kept.value)
                                          : fmt::format("has a better mean score ({})", score_text(*other));
            const std::string flaw =
                other->status == Status::failed
                    ? (std::isnan(trade_.pretrained_score) ? "did not learn the task in "
                                                           : "ended below the pre-trained model in ") +
                          Subject{table_, condition_, other->series}.count_words(other->failed_runs)
                    : fmt::format("its {} differs from {}'s by {}", metric_, other->rival, shortfall_text(*other));
            grounds_.push_back(fmt::format("{} {}, but {}.", other->series, merit, flaw));
        }
    }

    void weigh_seeds() {
        std::size_t seeds = useful_seeds;
        for (const Standing& method : trade_.methods) {
            seeds = std::min<std::size_t>(seeds, method.score.count);
        }
        if (seeds < useful_seeds) {
            grounds_.push_back(fmt::format("With {}, this holds for these runs, and other seeds may differ.",
                                           seeds == 1 ? "one seed" : "two seeds"));
            more_seeds_ = unfinished_runs() == 0 && !table_.is_comparison() ? useful_seeds - seeds : 0;
            doubt(Confidence::tentative);
        }
    }

    enum class Confidence { sure, fairly_sure, tentative };
    void doubt(Confidence level) { confidence_ = std::max(confidence_, level); }

    const RunTable& table_;
    std::size_t condition_;
    const TradeOff& trade_;
    std::string metric_;
    std::string kept_;
    /// The sentences that follow the advice.
    std::vector<std::string> grounds_;
    Confidence confidence_ = Confidence::sure;
    std::size_t more_seeds_ = 0;
};

} // namespace

std::optional<Finding> advice_on(const RunTable& table, std::size_t condition, const TradeOff& trade) {
    if (gets_overview(table, condition, trade)) {
        return overview_of(table, condition, trade);
    }
    return trade.methods.empty() ? std::nullopt : std::optional(Adviser(table, condition, trade).finding());
}

} // namespace eigenscope::results
