#include "core/text/subwords.hpp"
#include "core/text/unicode.hpp"

#include <algorithm>
#include <limits>

namespace eigenscope::text {

namespace {

/// Finds every piece that a text starts with in one walk.
class PieceTrie {
public:
    explicit PieceTrie(const Vocabulary& vocabulary) {
        std::vector<std::pair<std::string_view, std::int32_t>> pieces(vocabulary.begin(), vocabulary.end());
        std::ranges::sort(pieces);
        // Builds the trie breadth first, so that a node's children are adjacent. Each node covers a range of `pieces`.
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
    Unigram(const Vocabulary& vocabulary, std::vector<double> scores, std::int32_t unknown_id)
        : trie_(vocabulary), scores_(std::move(scores)), unknown_id_(unknown_id),
          unknown_score_(std::ranges::min(scores_) - unknown_penalty) {}

    std::string_view kind() const override { return "SentencePiece"; }

    /// Viterbi's algorithm.
    void append_ids(std::string_view word, Ids& ids) const override {
        std::vector<Step> best(word.size() + 1);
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
                offer(character_size, unknown_id_, unknown_score_);
            }
            start += character_size;
        }

        const auto first_id = std::ssize(ids);
        for (auto end = word.size(); end > 0; end = best[end].start) {
            const bool continues_unknown =
                best[end].id == unknown_id_ && std::ssize(ids) > first_id && ids.back() == unknown_id_;
            if (!continues_unknown) {
                ids.push_back(best[end].id);
            }
        }
        std::reverse(ids.begin() + first_id, ids.end());
    }

private:
    static constexpr double unknown_penalty = 10;

    /// The last piece of the best segmentation that ends at a byte.
    struct Step {
        double score = -std::numeric_limits<double>::infinity();
        std::size_t start = 0;
        std::int32_t id = 0;
    };

    PieceTrie trie_;
    std::vector<double> scores_;
    std::int32_t unknown_id_;
    double unknown_score_;
};

} // namespace

std::unique_ptr<SubwordModel> make_unigram(const Vocabulary& vocabulary, std::vector<double> scores,
                                           std::int32_t unknown_id) {
    return std::make_unique<Unigram>(vocabulary, std::move(scores), unknown_id);
}

} // namespace eigenscope::text
