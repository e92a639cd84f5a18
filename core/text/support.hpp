#pragma once

#include "core/text/vocabulary_files.hpp"

// Where a tokeniser's steps come from. For the classes of BERT, RoBERTa, BART and DeBERTa, `transformers` knows them
// and takes only the vocabulary from the files, which need not include tokenizer.json. Any other is as that file says.
namespace eigenscope::text {

/// The class that a folder's files state.
struct TokenizerClass {
    /// Empty if they state none.
    std::string name;
    /// Of a class whose steps are known.
    std::optional<Scheme> scheme;
    /// Whether they are, by the class or else by the model's type.
    bool has_known_steps = false;
    /// The family's, as config.json has it.
    std::string model_type;
};

/// From tokenizer_config.json, or else config.json. Throws InputError for one that needs a tokenizer.json and has none,
/// or whose steps that file cannot describe.
TokenizerClass read_tokenizer_class(const nlohmann::json& settings, const nlohmann::json& model_config,
                                    bool has_description);

/// Whether the steps are tokenizer.json's. Throws InputError for a vocabulary that neither it nor the class explains.
bool follows_description(const TokenizerClass& stated, const StoredVocabulary& stored);

/// What a class's steps depend on.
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
