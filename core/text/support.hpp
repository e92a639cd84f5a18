#pragma once

#include "core/text/vocabulary_files.hpp"

// Decides where a tokeniser's steps come from. The classes of BERT, RoBERTa, BART and DeBERTa have their steps built
// into `transformers`, and take only the vocabulary from the files, which need not include tokenizer.json. Any other
// tokeniser follows tokenizer.json.
namespace eigenscope::text {

/// The tokeniser class that a folder's files state.
struct TokenizerClass {
    /// Empty if the files state no class.
    std::string name;
    /// The kind of vocabulary that the class reads, if its steps are known.
    std::optional<Scheme> scheme;
    /// Whether the steps are known, from the class or else from the model's type.
    bool has_known_steps = false;
    /// The model family's `model_type`, as in config.json.
    std::string model_type;
};

/// Reads the class from tokenizer_config.json, or else config.json. Throws InputError if the class needs a
/// tokenizer.json that is missing, or has steps that the file cannot describe.
TokenizerClass read_tokenizer_class(const nlohmann::json& settings, const nlohmann::json& model_config,
                                    bool has_description);

/// Whether the steps come from tokenizer.json. Throws InputError if that file is missing and the class does not fit the
/// vocabulary.
bool follows_description(const TokenizerClass& stated, const StoredVocabulary& stored);

/// The settings on which a class's steps depend.
struct ClassSettings {
    bool lower_case = false;
    bool strip_accents = false;
    bool isolate_ideographs = true;
    bool isolate_punctuation = false;
    bool add_prefix_space = false;
    /// Whether SentencePiece's mark starts only the text, and not also what follows an added token.
    bool marks_only_start = false;
};

/// The normalizer and pre_tokenizer of the class that reads this kind of vocabulary, as tokenizer.json would have them.
nlohmann::json describe_class(Scheme scheme, const ClassSettings& settings);

} // namespace eigenscope::text
