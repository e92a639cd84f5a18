#pragma once

#include "core/results/examples/text_groups.hpp"
#include "widgets/pages/typed_text.hpp"
#include "widgets/pages/view_state.hpp"
#include "widgets/plot/background_work.hpp"
#include "widgets/plot/controls.hpp"

#include <QFrame>
#include <QPointer>

class QTextBrowser;

namespace eigenscope::widgets {

class MapView;
class TypedTextBar;

/// The column beside the maps. It lists the groups that changed, and describes the selection, a clicked example or a
/// typed text, whose neighbours it marks on the maps.
class MapInspector : public QFrame {
public:
    explicit MapInspector(ViewState& state);

    /// Takes the maps' resolved specifications, and their views.
    void set_maps(std::vector<results::PanelSpec> specs, const std::vector<MapView*>& views);
    /// `map` is the one that the example was clicked on.
    void show_example(const results::PanelSpec& map, std::int64_t example);

private:
    /// The first map of a tuned model on this split, or else the last map of it. It is null if there is none.
    const results::PanelSpec* tuned_map(const std::string& split) const;
    void list_groups();
    void show_selection();
    void show_typed(const TypedText& typed);
    void show_details(const QString& html);
    void mark_neighbours(std::int64_t example, const std::vector<std::vector<std::int64_t>>& by_map);

    ViewState& state_;
    std::vector<results::PanelSpec> specs_;
    std::vector<QPointer<MapView>> views_;
    TypedTextBar* typed_;
    QTextBrowser* details_;
    ElidedLabel* title_ = new ElidedLabel("title");
    QTextBrowser* groups_;
    std::shared_ptr<const results::TextChanges> changes_;
    std::string changed_split_;
    /// The example that the details are about, or −1.
    std::int64_t example_ = -1;
    bool shows_typed_ = false;
    BackgroundWork listing_;
    BackgroundWork describing_;
};

} // namespace eigenscope::widgets
