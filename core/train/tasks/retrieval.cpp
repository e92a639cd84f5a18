#include "core/base/error.hpp"
#include "core/spec/methods/repina_defaults.hpp"
#include "core/train/task.hpp"

#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace eigenscope::train {
namespace {

bool answers_query(std::int64_t text, std::int64_t query, const TrainingData& data) {
    const auto& classes = data.pairs->classes;
    return classes.empty() ? std::ranges::binary_search(data.answers[query], text) : classes[text] == classes[query];
}

/// The texts and classes that a batch has so far, and the answers to its queries.
class TakenTexts {
public:
    explicit TakenTexts(const TrainingData& data) : data_(data) {}

    /// Whether every document of the batch would be a true negative for the other rows' queries.
    bool leave_room_for(const spec::Pair& pair) const {
        if (!data_.pairs->classes.empty()) {
            return !classes_.contains(data_.pairs->classes[pair.first]);
        }
        const auto is_taken = [&](std::int64_t text) { return texts_.contains(text); };
        const auto is_barred = [&](std::int64_t text) { return is_taken(text) || answers_.contains(text); };
        return !is_taken(pair.first) && !is_barred(pair.second) && std::ranges::none_of(pair.negatives, is_barred) &&
               std::ranges::none_of(some_answers(pair), is_taken);
    }

    void add(const spec::Pair& pair) {
        if (!data_.pairs->classes.empty()) {
            classes_.insert(data_.pairs->classes[pair.first]);
        }
        texts_.insert({pair.first, pair.second});
        texts_.insert(pair.negatives.begin(), pair.negatives.end());
        const auto answers = some_answers(pair);
        answers_.insert(answers.begin(), answers.end());
    }

private:
    /// The limit keeps the time linear where one query has very many answers.
    std::span<const std::int64_t> some_answers(const spec::Pair& pair) const {
        const std::span all(data_.answers[pair.first]);
        return all.first(std::min<std::size_t>(all.size(), 64));
    }

    const TrainingData& data_;
    std::unordered_set<std::int64_t> texts_;
    std::unordered_set<std::int64_t> answers_;
    std::unordered_set<int> classes_;
};

/// Cross-entropy over each query's scaled cosines with the batch's documents.
class RetrievalTask final : public PairTask {
public:
    void check(const TrainingData& data) const override {
        PairTask::check(data);
        const auto has_negatives = [](const spec::Pair& pair) { return !pair.negatives.empty(); };
        if (data.settings.batch_size == 1 && data.rows > 0 && std::ranges::none_of(data.pairs->rows, has_negatives)) {
            throw InputError("a batch of one pair has no negative to learn from; raise batch_size");
        }
    }

    double strength_scale(const TrainingSetup& /*setup*/) const override { return spec::repina::retrieval_scale; }

    /// A row that clashes with its batch waits for a later one. If all of the next rows clash, as when there are few
    /// classes, the batch takes one anyway, and the loss leaves the right answers out of the negatives.
    void arrange(std::span<std::int64_t> order, const TrainingData& data) const override {
        constexpr std::size_t most_waiting = 256;
        for (std::size_t first = 0; first < order.size(); first += data.settings.batch_size) {
            TakenTexts taken(data);
            const auto fits = [&](std::int64_t row) { return taken.leave_room_for(data.pairs->rows[row]); };
            for (auto place = first; place < std::min(first + data.settings.batch_size, order.size()); ++place) {
                const auto next = order.subspan(place, std::min(most_waiting, order.size() - place));
                if (const auto found = std::ranges::find_if(next, fits); found != next.end()) {
                    std::rotate(next.begin(), found, found + 1);
                }
                taken.add(data.pairs->rows[order[place]]);
            }
        }
    }

    /// Returns the places of the queries and of their answers, the scale, and rows × texts: true for each text that is
    /// neither the row's answer nor a negative for it.
    std::vector<at::Tensor> targets_of(std::span<const std::int64_t> rows, const TrainingData& data) const override {
        const auto texts = texts_of(rows, data);
        std::vector<bool> is_document(texts.size());
        const auto mark = [&](std::int64_t text) {
            is_document[std::ranges::lower_bound(texts, text) - texts.begin()] = true;
        };
        for (const auto row : rows) {
            mark(data.pairs->rows[row].second);
            std::ranges::for_each(data.pairs->rows[row].negatives, mark);
        }
        auto left_out = at::ones({std::ssize(rows), std::ssize(texts)}, at::kBool);
        for (auto* cell = left_out.data_ptr<bool>(); const auto row : rows) {
            const spec::Pair& pair = data.pairs->rows[row];
            for (std::size_t place = 0; const auto text : texts) {
                const bool is_negative =
                    is_document[place++] && text != pair.first && !answers_query(text, pair.first, data);
                *cell++ = text != pair.second && !is_negative;
            }
        }
        return {places_of(&spec::Pair::first, rows, texts, data), places_of(&spec::Pair::second, rows, texts, data),
                at::tensor(static_cast<float>(data.settings.cosine_scale)), left_out};
    }

    at::Tensor loss(const MicroBatch& batch, const at::Tensor& vectors) const override {
        const auto& targets = batch.targets;
        const auto scores = vectors.index_select(0, targets[0]).mm(vectors.t()).mul(targets[2]);
        return at::cross_entropy_loss(scores.masked_fill(targets[3], -INFINITY), targets[1], {}, at::Reduction::None)
            .dot(batch.shares);
    }
};

} // namespace

const Task& retrieval_training() {
    static const RetrievalTask task;
    return task;
}

} // namespace eigenscope::train
