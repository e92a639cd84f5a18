#include "core/run/training/rolling_window.hpp"

#include "core/analysis/measures/spectrum.hpp"
#include "core/snapshot/spectra.hpp"

#include <algorithm>

namespace eigenscope::run {
namespace {

constexpr std::size_t window_rows = 64;
constexpr auto window_tensor = "resume/window";

} // namespace

void RollingWindow::add(const Matrix& batch) {
    vectors_.columns = batch.columns;
    auto& values = vectors_.values;
    values.insert(values.end(), batch.values.begin(), batch.values.end());
    vectors_.rows = std::min(vectors_.rows + batch.rows, window_rows);
    values.erase(values.begin(), values.end() - static_cast<std::ptrdiff_t>(vectors_.rows * vectors_.columns));
}

bool RollingWindow::full() const {
    return vectors_.rows == window_rows;
}

store::Diversity RollingWindow::diversity() const {
    const auto spectrum = analysis::spectrum(vectors_);
    return snapshot::diversity_of(vectors_.rows, spectrum.gram, spectrum.mean_norm);
}

void RollingWindow::save(spec::TensorSink& checkpoint) const {
    store::write_tensor(checkpoint, window_tensor, vectors_);
}

void RollingWindow::load(const store::CheckpointReader& checkpoint) {
    vectors_ = checkpoint.matrix(window_tensor);
}

} // namespace eigenscope::run
