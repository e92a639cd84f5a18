#pragma once

#include "core/text/subwords.hpp"

#include <nlohmann/json.hpp>

#include <filesystem>

namespace eigenscope::text {

/// Reads a model folder's files, and records which ones were read.
class TokenizerFolder {
public:
    explicit TokenizerFolder(std::filesystem::path path) : path_(std::move(path)) {}

    bool has(const std::string& name) const { return std::filesystem::exists(path_ / name); }
    std::string text(const std::string& name);
    /// Returns an empty object if the file is absent.
    nlohmann::json object(const std::string& name);
    /// Like `object`, but the file does not count as read.
    nlohmann::json peek(const std::string& name) const { return TokenizerFolder(path_).object(name); }
    const std::vector<std::string>& files_read() const { return files_read_; }

private:
    std::filesystem::path path_;
    std::vector<std::string> files_read_;
};

enum class Scheme { wordpiece, byte_bpe, unigram, character_bpe };

struct StoredVocabulary {
    Scheme scheme = Scheme::wordpiece;
    Vocabulary ids;
    Merges merges;
    /// The log probability of each id, for `Scheme::unigram`.
    std::vector<double> scores;
    /// Pieces that a SentencePiece model reserves.
    std::vector<std::string> control_pieces;
    /// What tokenizer.json says besides its vocabulary and merges; empty without that file.
    nlohmann::json description = nlohmann::json::object();
};

/// Reads tokenizer.json, or else the older files, starting with those of the `expected` scheme. Errors do not name the
/// folder.
StoredVocabulary read_vocabulary(TokenizerFolder& folder, std::optional<Scheme> expected);

/// Returns the object's member, or JSON null if it is absent.
const nlohmann::json& member(const nlohmann::json& object, const char* key);
/// Returns the object's member if it is a boolean, and otherwise nothing.
std::optional<bool> stated(const nlohmann::json& object, const char* key);

} // namespace eigenscope::text
