#pragma once

#include "core/results/display/page_setup.hpp"
#include "widgets/plot/figure.hpp"

#include <QImage>
#include <array>
#include <string>
#include <string_view>

namespace eigenscope::widgets {

/// Exported figures are laid out in tenths of a point, so that rounding font sizes and metrics to integers is harmless.
inline constexpr int paper_units_per_inch = 720;

// The functions below may be slow, and can be called on any thread.

/// A file's content, in one of `figure_formats`. Its metadata names no user and no path.
std::string encode_figure(const Figure& figure, const results::PageSetup& page, std::string_view format);
/// A warning that lists the figure's characters that no installed font has, or an empty string if there are none.
std::string glyph_warning(const Figure& figure, const results::PageSetup& page);

QImage figure_image(const Figure& figure, const results::PageSetup& page, double dpi);

QByteArray png_of(const QImage& image);

} // namespace eigenscope::widgets
