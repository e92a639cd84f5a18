#pragma once

#include "core/base/progress.hpp"
#include "core/data/dataset.hpp"
#include "core/spec/tokens.hpp"

#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

namespace eigenscope::text {

struct Pipeline;

/// Turns text into the ids that `transformers` gives. Cheap to copy, and safe to use from many threads.
class Tokenizer {
public:
    /// Reads tokenizer.json, or else vocab.txt, vocab.json with merges.txt, or a SentencePiece model. Throws
    /// InputError.
    /// With `follow_settings`, tokenizer_config.json overrules tokenizer.json where it does in `transformers`.
    explicit Tokenizer(const std::filesystem::path& folder, bool follow_settings = true);

    /// Whether the folder has a tokeniser's vocabulary file.
    static bool is_in(const std::filesystem::path& folder);

    /// `max_length` counts the special tokens. A pair loses tokens from its longer text first. Throws InputError if
    /// `max_length` leaves no room for text.
    spec::Tokens encode(std::string_view text, std::optional<std::string_view> pair, std::size_t max_length) const;

    /// Encodes each example, on all cores.
    std::vector<spec::Tokens> encode_all(std::span<const data::Example> examples, std::size_t max_length,
                                         const Progress& progress = {}) const;

    /// Encodes a few thousand examples at a time and hands each batch to `consume`, in order, so that the ids of a
    /// large file need not be held at once.
    void encode_batches(std::span<const data::Example> examples, std::size_t max_length, const Progress& progress,
                        const std::function<void(std::span<spec::Tokens>)>& consume) const;

    /// The names of the folder's files that were read. With config.json, these alone give the same tokeniser.
    const std::vector<std::string>& files() const;
    /// Guesses to show to the user, such as casing inferred from the vocabulary.
    const std::vector<std::string>& notes() const;
    /// "WordPiece", "byte-level BPE", "BPE" or "SentencePiece".
    std::string_view kind() const;
    /// One more than the largest id.
    std::size_t vocabulary_size() const;
    std::optional<std::int32_t> unknown_id() const;
    /// The special token that ends every single text, if there is one.
    std::optional<std::int32_t> final_id() const;
    /// The number of tokens that a text starts with if it starts with this prompt, special ones included.
    int prompt_tokens(std::string_view prompt, std::size_t max_length) const;
    /// The maximum length in tokens, if the tokeniser's files state one.
    std::optional<std::size_t> stated_length() const;
    /// Whether tokenizer_config.json overruled any step.
    bool is_overruled() const;

private:
    std::shared_ptr<const Pipeline> pipeline_;
};

} // namespace eigenscope::text
