#include "core/text/subwords.hpp"
#include "core/text/unicode.hpp"

#include <algorithm>
#include <limits>

namespace eigenscope::text {

namespace {

/// SentencePiece's stand-in for the space before a word.
constexpr std::string_view word_mark = "▁";

/// One space for each run of white space, and for a lone tab or line break. Other lone spaces, such as U+00A0, stay.
std::string with_single_spaces(std::string_view text) {
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
        const auto [code, size] = first_character(text);
        const auto run = text.size() - without_leading_space(text).size();
        if (run > size || code == '\t' || code == '\n' || code == '\r') {
            result += ' ';
        } else {
            result += text.substr(0, size);
        }
        text.remove_prefix(std::max(run, size));
    }
    return result;
}

/// Finds every piece that a text starts with in one walk.
class PieceTrie {
public:
    explicit PieceTrie(const Vocabulary& vocabulary) {
        std::vector<std::pair<std::string_view, std::int32_t>> pieces(vocabulary.begin(), vocabulary.end());
        std::ranges::sort(pieces);
        // Breadth first, so that a node's children lie side by side. Each node stands for a range of `pieces`.
        struct Range {
            std::size_t first, end, depth;
        };
        std::vector<Range> ranges{{0, pieces.size(), 0}};
        bytes_.push_back('\0');
        for (std::size_t index = 0; index < ranges.size(); ++index) {
            auto [first, end, depth] = ranges[index];
            Node node{.first_child = static_cast<std::uint32_t>(ranges.size())};
            if (first < end && pieces[first].first.size() == depth) {
                node.id = pieces[first++].second;
            }
            for (; first < end; ++first) {
                if (node.child_count == 0 || pieces[first].first[depth] != bytes_.back()) {
                    ranges.push_back({first, first, depth + 1});
                    bytes_.push_back(pieces[first].first[depth]);
                    ++node.child_count;
                }
                ++ranges.back().end;
            }
            nodes_.push_back(node);
        }
    }

    /// Calls `visit(size, id)`, shortest piece first.
    template <typename Visit>
    void for_each_prefix(std::string_view text, Visit visit) const {
        const Node* node = nodes_.data();
        for (std::size_t size = 1; size <= text.size(); ++size) {
            const auto child =
                std::string_view(bytes_).substr(node->first_child, node->child_count).find(text[size - 1]);
            if (child == std::string_view::npos) {
                return;
            }
            node = &nodes_[node->first_child + child];
            if (node->id >= 0) {
                visit(size, node->id);
            }
        }
    }

private:
    struct Node {
        std::uint32_t first_child = 0;
        std::uint32_t child_count = 0;
        std::int32_t id = -1;
    };

    std::vector<Node> nodes_;
    /// The byte that leads to each node.
    std::string bytes_;
};

class Unigram final : public SubwordModel {
public:
    Unigram(const Vocabulary& vocabulary, std::vector<double> scores, const UnigramOptions& options)
        : trie_(vocabulary), scores_(std::move(scores)), options_(options),
          unknown_score_(std::ranges::min(scores_) - unknown_penalty) {}

    std::string_view kind() const override { return "SentencePiece"; }

    std::string normalize(std::string_view text) const override {
        const auto spaced = with_single_spaces(options_.lower_case ? lowered(text) : text);
        return composed(without_trailing_space(spaced));
    }

    void append_ids(std::string_view text, Ids& ids) const override {
        std::string word;
        Lattice lattice;
        const auto end_word = [&] {
            append_word(word, lattice, ids);
            word.clear();
        };
        for_each_character(text, [&](char32_t code, std::string_view bytes) {
            const bool boundary = code == ' ' || bytes == word_mark;
            const bool isolated = options_.isolate_punctuation && is_punctuation(code);
            if (boundary || isolated) {
                end_word();
            }
            if (word.empty()) {
                word = word_mark;
            }
            if (!boundary) {
                word += bytes;
            }
            if (isolated) {
                end_word();
            }
        });
        end_word();
    }

private:
    static constexpr double unknown_penalty = 10;

    /// The last piece of the best segmentation that ends at a byte.
    struct Step {
        double score = -std::numeric_limits<double>::infinity();
        std::size_t start = 0;
        std::int32_t id = 0;
    };
    using Lattice = std::vector<Step>;

    /// Viterbi's algorithm.
    void append_word(std::string_view word, Lattice& best, Ids& ids) const {
        best.assign(word.size() + 1, {});
        best[0].score = 0;
        for (std::size_t start = 0; start < word.size();) {
            const auto offer = [&](std::size_t size, std::int32_t id, double score) {
                if (best[start].score + score > best[start + size].score) {
                    best[start + size] = {.score = best[start].score + score, .start = start, .id = id};
                }
            };
            const auto character_size = first_character(word.substr(start)).size;
            bool character_known = false;
            trie_.for_each_prefix(word.substr(start), [&](std::size_t size, std::int32_t id) {
                character_known = character_known || size == character_size;
                offer(size, id, scores_[id]);
            });
            if (!character_known) {
                offer(character_size, options_.unknown_id, unknown_score_);
            }
            start += character_size;
        }

        const auto first_id = std::ssize(ids);
        for (auto end = word.size(); end > 0; end = best[end].start) {
            const bool continues_unknown =
                best[end].id == options_.unknown_id && std::ssize(ids) > first_id && ids.back() == options_.unknown_id;
            if (!continues_unknown) {
                ids.push_back(best[end].id);
            }
        }
        std::reverse(ids.begin() + first_id, ids.end());
    }

    PieceTrie trie_;
    std::vector<double> scores_;
    UnigramOptions options_;
    double unknown_score_;
};

} // namespace

std::unique_ptr<SubwordModel> make_unigram(const Vocabulary& vocabulary, std::vector<double> scores,
                                           const UnigramOptions& options) {
    return std::make_unique<Unigram>(vocabulary, std::move(scores), options);
}

} // namespace eigenscope::text
