#include "core/results/statistics/left_out_measures.hpp"

#include "core/analysis/measures/class_geometry.hpp"
#include "core/analysis/measures/jackknife.hpp"
#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/base/strings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

template <typename Number>
std::uint64_t with_numbers(std::uint64_t hash, std::span<const Number> numbers) {
    return derive_seed(hash, {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()});
}

/// A hash of everything that the values depend on. A measure's meaning changes whenever its definition does.
std::uint64_t evidence_hash(analysis::Basis basis, const analysis::MeasureInput& evidence) {
    std::uint64_t hash = derive_seed(evidence.vectors->rows, EIGENSCOPE_VERSION, analysis::jackknife_groups);
    for (const analysis::Measure& measure : analysis::measures()) {
        hash = measure.basis == basis ? derive_seed(hash, measure.name + measure.meaning) : hash;
    }
    for (const Matrix* matrix : {evidence.vectors, evidence.logits, evidence.before}) {
        hash = with_numbers<float>(hash, matrix->values);
    }
    return with_numbers(hash, evidence.labels);
}

/// Puts a line in front of `lines` that holds a checksum of them and of the evidence's hash.
std::string with_checksum(const std::string& lines, std::uint64_t hash) {
    return fmt::format("{:016x}\n{}", derive_seed(hash, lines), lines);
}

/// Returns the lines after the checksum, or an empty string if the file is missing or damaged.
std::string read_checked_lines(const std::filesystem::path& path, std::uint64_t hash) {
    try {
        const std::string text = read_file(path);
        const std::string lines = text.substr(text.find('\n') + 1);
        return with_checksum(lines, hash) == text ? lines : "";
    } catch (const InputError&) {
        return {};
    }
}

std::string left_out_lines(analysis::Basis basis, const analysis::MeasureInput& evidence) {
    LeftOutMeasures by_name;
    for (const analysis::MeasureValues& values : analysis::measure_without_groups(basis, evidence)) {
        for (const auto& [name, value] : values) {
            by_name[name].push_back(value);
        }
    }
    std::vector<std::string> lines;
    for (const auto& [name, values] : by_name) {
        lines.push_back(fmt::format("{} {}", name, fmt::join(values, " ")));
    }
    return join(lines, "\n");
}

} // namespace

LeftOutMeasures left_out_measures(SnapshotCache& cache, const VectorAddress& address, const store::RunRecord& run,
                                  analysis::Basis basis, const Progress& progress) {
    const auto own = cache.sample(address);
    const auto reference = basis == analysis::Basis::reference ? reference_of(address, run) : address;
    const auto before = reference ? cache.sample(*reference) : nullptr;
    if (own->vectors.empty() || !before || before->vectors.empty() ||
        !std::ranges::all_of(own->vectors.values, [](float value) { return std::isfinite(value); })) {
        return {};
    }
    const Matrix logits = analysis::logits_by_label(own->logits, own->logit_names, own->label_names);
    const analysis::MeasureInput evidence{nullptr, &own->vectors, own->labels, &logits, &before->vectors, progress};
    const std::uint64_t hash = evidence_hash(basis, evidence);
    const auto path = cache.workspace().cache_folder() / "jackknife" / fmt::format("{:016x}.txt", hash);
    std::string lines = read_checked_lines(path, hash);
    if (lines.empty()) {
        lines = left_out_lines(basis, evidence);
        try {
            write_file(path, with_checksum(lines, hash));
        } catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch): a read-only workspace has no cache.
        }
    }
    LeftOutMeasures by_name;
    for (const std::string& line : split(lines, '\n')) {
        const auto words = split(line, ' ');
        for (std::size_t word = 1; word < words.size(); ++word) {
            by_name[words.front()].push_back(parse_number(words[word]).value_or(store::undefined));
        }
    }
    return by_name;
}

} // namespace eigenscope::results
