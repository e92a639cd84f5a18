#include "core/text/vocabulary_files.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/text/unicode.hpp"

#include <sentencepiece_processor.h>

namespace eigenscope::text {

using nlohmann::json;

namespace {

std::vector<std::string> lines_of(std::string_view content) {
    if (content.ends_with('\n')) {
        content.remove_suffix(1);
    }
    auto lines = split(content, '\n');
    for (auto& line : lines) {
        line.resize(without_trailing_space(line).size());
    }
    return lines;
}

Vocabulary ids_from_object(const json& object) {
    Vocabulary ids;
    ids.reserve(object.size());
    for (const auto& [token, id] : object.get_ref<const json::object_t&>()) {
        ids[token] = id.get<std::int32_t>();
        if (id < 0) {
            throw InputError("its vocabulary gives '{}' a negative id", token);
        }
    }
    return ids;
}

Merges::value_type parse_merge(const std::string& line) {
    const auto parts = split(line, ' ');
    if (parts.size() != 2) {
        throw InputError("its merge '{}' is not two tokens", line);
    }
    return {parts[0], parts[1]};
}

void add_piece(StoredVocabulary& stored, const std::string& piece, double score) {
    stored.ids[piece] = static_cast<std::int32_t>(stored.scores.size());
    stored.scores.push_back(score);
}

StoredVocabulary read_tokenizer_json(TokenizerFolder& folder) {
    StoredVocabulary stored{.description = folder.object("tokenizer.json")};
    json model = std::move(stored.description.at("model"));
    const auto& vocabulary = model.at("vocab");
    // Early files do not state the type.
    const auto type = model.value("type", model.contains("merges") ? "BPE"
                                          : vocabulary.is_array()  ? "Unigram"
                                                                   : "WordPiece");
    if (type == "WordPiece") {
        stored.ids = ids_from_object(vocabulary);
    } else if (type == "BPE") {
        const bool of_bytes = stored.description["pre_tokenizer"].dump().find("ByteLevel") != std::string::npos;
        stored.scheme = of_bytes ? Scheme::byte_bpe : Scheme::character_bpe;
        stored.ids = ids_from_object(vocabulary);
        for (const auto& merge : model.at("merges")) {
            stored.merges.push_back(merge.is_string() ? parse_merge(merge) : merge.get<Merges::value_type>());
        }
    } else if (type == "Unigram") {
        stored.scheme = Scheme::unigram;
        for (const auto& piece : vocabulary) {
            add_piece(stored, piece.at(0), piece.at(1));
        }
    } else {
        throw InputError("the model {} of its tokenizer.json is not supported; WordPiece, BPE and Unigram are", type);
    }
    model.erase("vocab");
    model.erase("merges");
    stored.description["model"] = std::move(model);
    return stored;
}

StoredVocabulary read_word_list(TokenizerFolder& folder) {
    StoredVocabulary stored;
    for (std::int32_t id = 0; const auto& token : lines_of(folder.text("vocab.txt"))) {
        stored.ids[token] = id++;
    }
    return stored;
}

StoredVocabulary read_vocabulary_and_merges(TokenizerFolder& folder) {
    if (!folder.has("merges.txt")) {
        throw InputError("it has vocab.json but no merges.txt; copy that from the same model");
    }
    StoredVocabulary stored{.scheme = Scheme::byte_bpe, .ids = ids_from_object(folder.object("vocab.json"))};
    for (const auto& line : lines_of(folder.text("merges.txt"))) {
        if (!line.empty() && !line.starts_with("#version")) {
            stored.merges.push_back(parse_merge(line));
        }
    }
    return stored;
}

/// Takes only the pieces: `transformers` normalises and segments in its own way, which SentencePiece's encoder does
/// not reproduce.
StoredVocabulary read_sentencepiece(TokenizerFolder& folder) {
    sentencepiece::SentencePieceProcessor processor;
    if (!processor.LoadFromSerializedProto(folder.text("spm.model")).ok()) {
        throw InputError("spm.model is not a SentencePiece model; download it again");
    }
    StoredVocabulary stored{.scheme = Scheme::unigram};
    for (int id = 0; id < processor.GetPieceSize(); ++id) {
        add_piece(stored, processor.IdToPiece(id), processor.GetScore(id));
        if (processor.IsControl(id)) {
            stored.control_pieces.push_back(processor.IdToPiece(id));
        }
    }
    return stored;
}

} // namespace

std::string TokenizerFolder::text(const std::string& name) {
    auto content = read_file(path_ / name);
    if (content.starts_with("version https://git-lfs")) {
        throw InputError("{} is a Git LFS pointer, not the file itself; run `git lfs pull`", name);
    }
    files_read_.push_back(name);
    return content;
}

json TokenizerFolder::object(const std::string& name) {
    auto value = has(name) ? json::parse(text(name), nullptr, false) : json::object();
    if (!value.is_object()) {
        throw InputError("{} is not a valid JSON object; download it again", name);
    }
    return value;
}

const json& member(const json& object, const char* key) {
    static const json null;
    return object.contains(key) ? object[key] : null;
}

std::optional<bool> stated(const json& object, const char* key) {
    return member(object, key).is_boolean() ? std::optional(object[key].get<bool>()) : std::nullopt;
}

StoredVocabulary read_vocabulary(TokenizerFolder& folder, std::optional<Scheme> expected) {
    if (folder.has("tokenizer.json")) {
        return read_tokenizer_json(folder);
    }
    if (expected == Scheme::byte_bpe && folder.has("vocab.json")) {
        return read_vocabulary_and_merges(folder);
    }
    if (expected == Scheme::unigram && folder.has("spm.model")) {
        return read_sentencepiece(folder);
    }
    if (folder.has("vocab.txt")) {
        return read_word_list(folder);
    }
    if (folder.has("spm.model")) {
        return read_sentencepiece(folder);
    }
    if (folder.has("vocab.json")) {
        return read_vocabulary_and_merges(folder);
    }
    throw InputError("it has none of tokenizer.json, vocab.txt, spm.model, or vocab.json with merges.txt; copy them "
                     "from the base model");
}

} // namespace eigenscope::text
