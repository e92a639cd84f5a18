#include "tests/fuzz/mutation.hpp"

#include <algorithm>
#include <array>

namespace eigenscope::fuzz {

namespace {

using namespace std::string_view_literals;

/// Sizes and counts at which arithmetic overflows, in binary and as text.
constexpr std::array edge_values = {"\0"sv,
                                    "\0\0\0\0"sv,
                                    "\x7F"sv,
                                    "\x80"sv,
                                    "\xFF"sv,
                                    "\xFF\xFF\xFF\x7F"sv,
                                    "\xFF\xFF\xFF\xFF"sv,
                                    "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x7F"sv,
                                    "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF"sv,
                                    "0"sv,
                                    "-1"sv,
                                    "1e999"sv,
                                    "2147483648"sv,
                                    "4294967296"sv,
                                    "9223372036854775807"sv,
                                    "18446744073709551616"sv};

/// Returns a length that is usually a few bytes, and occasionally much longer.
std::size_t random_length(Random& random) {
    return 1 + random.below(std::size_t{1} << random.below(8));
}

std::string random_piece(const std::vector<std::string>& corpus, Random& random) {
    switch (random.below(4)) {
    case 0:
        return {static_cast<char>(random.next())};
    case 1:
        return std::string(edge_values[random.below(edge_values.size())]);
    default:
        const auto& donor = corpus[random.below(corpus.size())];
        const auto start = random.below(donor.size() + 1);
        return donor.substr(start, random_length(random));
    }
}

void edit(std::string& bytes, const std::vector<std::string>& corpus, Random& random) {
    const auto position = random.below(bytes.size() + 1);
    const auto piece = random_piece(corpus, random);
    switch (random.below(8)) {
    case 0:
        bytes.erase(position, random_length(random));
        break;
    case 1:
        bytes.insert(position, piece);
        break;
    case 2:
        for (auto repeats = random_length(random); repeats > 0; --repeats) {
            bytes.insert(position, piece);
        }
        break;
    case 3:
        bytes.resize(std::max(position, random.below(bytes.size() + 1)));
        break;
    case 4:
        if (position < bytes.size()) {
            bytes[position] = static_cast<char>(bytes[position] ^ (1 << random.below(8)));
        }
        break;
    default:
        // Overwriting keeps a binary format's offsets valid, so the parser gets further.
        bytes.replace(position, piece.size(), piece);
    }
}

} // namespace

std::string mutant_of(const std::vector<std::string>& corpus, Random& random) {
    constexpr std::size_t usual_limit = 4096;
    auto bytes = corpus[random.below(corpus.size())];
    const auto limit = std::max(bytes.size(), usual_limit);
    for (auto edits = 1 + random.below(4); edits > 0; --edits) {
        edit(bytes, corpus, random);
    }
    return bytes.substr(0, limit);
}

} // namespace eigenscope::fuzz
