#include "core/text/tokenizer.hpp"

#include "core/data/formats/encoding.hpp"
#include "core/hub/model.hpp"
#include "core/text/pipeline.hpp"
#include "core/text/unicode.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <thread>

namespace eigenscope::text {

namespace {

Ids text_ids(const Pipeline& pipeline, std::string_view text) {
    std::string valid;
    if (!data::is_utf8(text)) {
        valid = data::repaired_utf8(text);
        text = valid;
    }
    if (pipeline.lowers_first) {
        valid = python_lowered(text);
        text = valid;
    }
    Ids ids;
    ids.reserve(text.size() / 3);
    const TakePiece take_word = [&](std::string_view word, bool /*is_first*/) {
        pipeline.model->append_ids(word, ids);
    };
    pipeline.raw_tokens.split(text, ids, [&](std::string_view raw) {
        const auto normal = pipeline.normalize(raw);
        pipeline.normalized_tokens.split(normal, ids, [&](std::string_view plain) {
            pipeline.split_words(plain, raw.data() == text.data() && plain.data() == normal.data(), take_word);
        });
    });
    return ids;
}

/// The longer text is truncated first. If both must be, the longer keeps the odd token, or the second if they are
/// equal.
std::pair<std::size_t, std::size_t> kept_lengths(std::size_t first, std::size_t second, std::size_t room) {
    const auto shorter = std::min({first, second, room / 2});
    const auto longer = std::min(std::max(first, second), room - shorter);
    return first > second ? std::pair(longer, shorter) : std::pair(shorter, longer);
}

/// Calls `work` with 0 to `count` − 1, on more threads where there is enough to do.
void run_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
    constexpr std::size_t min_share = 256;
    constexpr std::size_t max_threads = 16;
    const auto threads = std::min({count / min_share, std::size_t{std::thread::hardware_concurrency()}, max_threads});
    std::atomic<std::size_t> next = 0;
    const auto take_work = [&] {
        for (auto index = next++; index < count; index = next++) {
            work(index);
        }
    };
    std::vector<std::future<void>> helpers;
    for (std::size_t thread = 1; thread < threads; ++thread) {
        helpers.push_back(std::async(std::launch::async, take_work));
    }
    take_work();
    for (auto& helper : helpers) {
        helper.get();
    }
}

} // namespace

Tokenizer::Tokenizer(const std::filesystem::path& folder, bool follow_settings)
    : pipeline_(std::make_shared<const Pipeline>(load_pipeline(folder, follow_settings))) {}

bool Tokenizer::is_in(const std::filesystem::path& folder) {
    return std::ranges::any_of(hub::vocabulary_names,
                               [&](const char* name) { return std::filesystem::exists(folder / name); });
}

spec::Tokens Tokenizer::encode(std::string_view text, std::optional<std::string_view> pair,
                               std::size_t max_length) const {
    const auto& pipeline = *pipeline_;
    const std::size_t text_count = pair ? 2 : 1;
    const auto& layout = pair ? pipeline.layout.pair : pipeline.layout.single;
    std::size_t special_count = 0;
    for (const auto& part : layout) {
        special_count += part.special_ids.size();
    }
    if (max_length < special_count + text_count) {
        throw InputError("max_length {} leaves no room for text beside {} special tokens; use at least {}", max_length,
                         special_count, special_count + text_count);
    }
    const auto first = text_ids(pipeline, text);
    const auto second = pair ? text_ids(pipeline, *pair) : Ids();
    const auto [first_kept, second_kept] = kept_lengths(first.size(), second.size(), max_length - special_count);

    spec::Tokens tokens;
    tokens.ids.reserve(first_kept + second_kept + special_count);
    tokens.type_ids.reserve(tokens.ids.capacity());
    const auto kept = [&](std::span<const std::int32_t> ids, std::size_t count) {
        return pipeline.truncates_left ? ids.last(count) : ids.first(count);
    };
    const std::array texts = {kept(first, first_kept), kept(second, second_kept)};
    for (const auto& part : layout) {
        const auto ids = part.text < 0 ? std::span(part.special_ids) : texts.at(part.text);
        tokens.ids.insert(tokens.ids.end(), ids.begin(), ids.end());
        tokens.type_ids.resize(tokens.ids.size(), part.type);
    }
    return tokens;
}

void Tokenizer::encode_batches(std::span<const data::Example> examples, std::size_t max_length,
                               const Progress& progress,
                               const std::function<void(std::span<spec::Tokens>)>& consume) const {
    constexpr std::size_t batch_size = 8192;
    for (std::size_t start = 0; start < examples.size(); start += batch_size) {
        std::vector<spec::Tokens> batch(std::min(batch_size, examples.size() - start));
        run_in_parallel(batch.size(), [&](std::size_t index) {
            const auto& example = examples[start + index];
            batch[index] = encode(example.text, example.text_pair, max_length);
        });
        consume(batch);
        progress.advance("Tokenising", start + batch.size(), examples.size());
    }
}

std::vector<spec::Tokens> Tokenizer::encode_all(std::span<const data::Example> examples, std::size_t max_length,
                                                const Progress& progress) const {
    std::vector<spec::Tokens> all;
    all.reserve(examples.size());
    encode_batches(examples, max_length, progress,
                   [&](std::span<spec::Tokens> batch) { std::ranges::move(batch, std::back_inserter(all)); });
    return all;
}

const std::vector<std::string>& Tokenizer::files() const {
    return pipeline_->files;
}

const std::vector<std::string>& Tokenizer::notes() const {
    return pipeline_->notes;
}

std::string_view Tokenizer::kind() const {
    return pipeline_->model->kind();
}

std::size_t Tokenizer::vocabulary_size() const {
    return pipeline_->vocabulary_size;
}

std::optional<std::int32_t> Tokenizer::unknown_id() const {
    return pipeline_->unknown_id;
}

std::optional<std::int32_t> Tokenizer::final_id() const {
    const auto& last = pipeline_->layout.single.back().special_ids;
    return last.empty() ? std::nullopt : std::optional(last.back());
}

int Tokenizer::prompt_tokens(std::string_view prompt, std::size_t max_length) const {
    return prompt.empty()
               ? 0
               : static_cast<int>(encode(prompt, std::nullopt, max_length).ids.size()) - (final_id() ? 1 : 0);
}

std::optional<std::size_t> Tokenizer::stated_length() const {
    return pipeline_->stated_length;
}

bool Tokenizer::is_overruled() const {
    return pipeline_->is_overruled;
}

} // namespace eigenscope::text
