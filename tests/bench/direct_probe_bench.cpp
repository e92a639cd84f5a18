// Times DirectProbe on Gaussian classes whose spread falls off with the dimension, as embeddings' does.
//   direct_probe_bench ROWS DIMENSIONS CLASSES GAP   GAP is the distance between two classes' means, in standard
//                                                    deviations along the line between them
#include "core/analysis/directprobe/direct_probe.hpp"
#include "core/base/random.hpp"
#include "core/base/strings.hpp"
#include "tests/bench/peak_memory.hpp"

#include <chrono>
#include <cmath>

namespace {

using namespace eigenscope;

Matrix gaussian_classes(const std::vector<int>& labels, std::size_t dimensions, std::size_t classes, double gap) {
    Matrix points(labels.size(), dimensions);
    Random random(0);
    for (std::size_t row = 0; row < points.rows; ++row) {
        for (std::size_t column = 0; column < dimensions; ++column) {
            // The variance falls as 1 / rank after the classes' own dimensions.
            const double deviation = std::sqrt(std::min(1.0, static_cast<double>(classes) / (column + 1)));
            const double mean = static_cast<int>(column) == labels[row] ? gap / std::sqrt(2.0) : 0;
            points.row(row)[column] = static_cast<float>(mean + deviation * random.normal());
        }
    }
    return points;
}

void measure(std::size_t rows, std::size_t dimensions, std::size_t classes, double gap) {
    std::vector<int> labels(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        labels[row] = static_cast<int>(row % classes);
    }
    const auto points = gaussian_classes(labels, dimensions, classes, gap);

    const auto start = std::chrono::steady_clock::now();
    const auto seconds = [&] {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    std::string stage;
    double reported = 0;
    const auto report = [&](std::string_view activity, std::uint64_t done, std::uint64_t total) {
        if (activity != stage || seconds() > reported + 5) {
            stage = activity;
            reported = seconds();
            fmt::println(stderr, "{:6.1f} s  {}, {} of {}", reported, activity, done, total);
        }
    };
    const auto probe = analysis::direct_probe(points, labels, {.on_advance = report});
    fmt::println("{} × {}: {} in {:.1f} s, with {} at the peak", rows, dimensions,
                 counted(probe.clusters.size(), "cluster"), seconds(), bytes_text(peak_memory()));
}

} // namespace

int main(int argument_count, char** arguments) {
    try {
        if (argument_count != 5) {
            throw InputError("usage: direct_probe_bench ROWS DIMENSIONS CLASSES GAP");
        }
        measure(std::stoul(arguments[1]), std::stoul(arguments[2]), std::stoul(arguments[3]), std::stod(arguments[4]));
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
}
