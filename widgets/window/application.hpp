#pragma once

// The widgets' entry points for the command line. Each makes its own QApplication, and is for the main thread.

#include "core/base/progress.hpp"
#include "core/store/workspace.hpp"

#include <filesystem>
#include <string>

namespace eigenscope::results {
struct Painter;
}

namespace eigenscope::widgets {

/// False in a build without Qt, where the functions that need Qt throw InputError.
bool is_built();
bool has_display();

struct WindowRequest {
    /// An empty path opens the start page.
    std::filesystem::path workspace;
    /// Whether to start the demo study in that workspace, which is made if need be.
    bool start_demo = false;
};

/// Returns when the window is closed. Runs that it started go on.
void show_window(const WindowRequest& request);

/// Writes every table and figure of the named study, or of all studies if the name is empty. Several studies get a
/// folder each. It needs no display.
void write_report(const store::Workspace& workspace, const std::filesystem::path& out, const std::string& study,
                  const Progress& progress, bool with_texts = false);

/// Calls `work` with a painter that renders figures. It needs no display.
void with_painter(const std::function<void(const results::Painter&)>& work);

} // namespace eigenscope::widgets
