#pragma once

#include "core/results/figures/page_setup.hpp"
#include "widgets/plot/figure.hpp"

#include <QImage>
#include <array>
#include <string>
#include <string_view>

namespace eigenscope::widgets {

/// Paper is laid out in tenths of a point, fine enough that whole-numbered font sizes and metrics cost nothing.
inline constexpr int paper_units_per_inch = 720;

// These may be slow, and work on any thread.

/// A file's content, in one of `figure_formats`. Its metadata names no user and no path.
std::string encode_figure(const Figure& figure, const results::PageSetup& page, std::string_view format);
/// Which of its characters no installed font has, as a sentence; empty if none.
std::string glyph_warning(const Figure& figure, const results::PageSetup& page);

QImage figure_image(const Figure& figure, const results::PageSetup& page, double dpi);

QByteArray png_of(const QImage& image);

} // namespace eigenscope::widgets
