// Times reading and tokenising a file of MNLI's size, made by repeating a sample's rows.
//   load_bench SAMPLE MODEL   SAMPLE is a TSV with a header, or JSON Lines; MODEL is a hub id or folder
#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/data/reader.hpp"
#include "core/hub/model.hpp"
#include "core/text/tokenizer.hpp"
#include "tests/bench/peak_memory.hpp"
#include "tests/support/fixtures.hpp"

#include <chrono>
#include <fstream>

namespace {

using namespace eigenscope;

constexpr std::size_t mnli_rows = 392'702;

void write_repeated(const std::string& sample, const std::filesystem::path& path) {
    auto lines = split(trimmed(sample), '\n');
    std::ofstream file(path);
    if (!sample.starts_with('{')) {
        file << lines.front() << '\n';
        lines.erase(lines.begin());
    }
    for (std::size_t row = 0; row < mnli_rows; ++row) {
        file << lines.at(row % lines.size()) << '\n';
    }
}

void measure(const std::filesystem::path& file, const std::filesystem::path& model) {
    using Clock = std::chrono::steady_clock;
    const auto start = Clock::now();
    const auto dataset = data::read_dataset(file);
    const auto read = Clock::now();
    const text::Tokenizer tokenizer(model);
    const auto rows = tokenizer.encode_all(dataset.examples, 128);
    const auto done = Clock::now();

    std::size_t tokens = 0;
    for (const auto& row : rows) {
        tokens += row.ids.size();
    }
    const auto seconds = [](auto span) { return std::chrono::duration<double>(span).count(); };
    fmt::print("{} rows, {} of {}, {} tokens by {}: read {:.2f} s, tokenise {:.2f} s, peak memory {}\n", rows.size(),
               bytes_text(std::filesystem::file_size(file)), dataset.format, tokens, tokenizer.kind(),
               seconds(read - start), seconds(done - read), bytes_text(peak_memory()));
}

} // namespace

int main(int argument_count, char** arguments) try {
    if (argument_count != 3) {
        throw InputError("usage: load_bench SAMPLE MODEL");
    }
    const test::ScratchFolder folder;
    write_repeated(read_file(arguments[1]), folder / "rows");
    measure(folder / "rows", hub::resolve_model(arguments[2], hub::Need::tokenizer).folder);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
