// Replaces the entry points of widgets/ in a build without Qt.

#include "core/base/error.hpp"
#include "widgets/window/application.hpp"

namespace eigenscope::widgets {
namespace {

[[noreturn]] void refuse(std::string_view what) {
    throw InputError("{} needs Qt, and this Eigenscope was built without it. `findings` and `show --table` work here; "
                     "for the rest, open the workspace or a copy of it with a full build",
                     what);
}

} // namespace

bool is_built() {
    return false;
}

bool has_display() {
    return false;
}

void show_window(const WindowRequest&) {
    refuse("the window");
}

void write_report(const store::Workspace&, const std::filesystem::path&, const std::string&, const Progress&, bool) {
    refuse("a report");
}

void with_painter(const std::function<void(const results::Painter&)>&) {
    refuse("a figure");
}

} // namespace eigenscope::widgets
