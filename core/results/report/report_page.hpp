#pragma once

#include "core/results/display/table.hpp"
#include "core/results/findings/summary.hpp"

namespace eigenscope::results {

/// A report as one self-contained HTML file.
class ReportPage {
public:
    /// Starts the selected study's section. Tables that are added afterwards go into it.
    void add_study(const Source& source, const std::vector<Finding>& findings);
    /// Opens the section with the advice. `svg_of` draws a summary's plot.
    void add_summaries(const std::vector<Summary>& summaries, const std::function<std::string(const Panel&)>& svg_of);
    /// `element` comes from `interactive_map`. `condition` is its heading, unless it is empty.
    void add_map(const std::string& condition, const std::string& element);
    void add_table(const Table& table);
    /// `svg` is a whole file's content.
    void add_figure(const std::string& study, const std::string& caption, std::string svg, bool wide);
    std::string html() const;

private:
    struct Part {
        std::string study;
        std::string advice;
        std::string findings;
        std::string maps;
        std::string tables;
        std::string figures;
        std::string setup;
    };

    std::string figure_html(const std::string& caption, std::string svg, bool wide);

    std::vector<Part> parts_;
    int figures_ = 0;
};

} // namespace eigenscope::results
