#include "widgets/pages/map_inspector.hpp"

#include "widgets/pages/example_details.hpp"
#include "widgets/pages/map_view.hpp"
#include "widgets/pages/typed_text_bar.hpp"

#include <QSplitter>
#include <QTextBrowser>
#include <QVBoxLayout>

namespace eigenscope::widgets {

MapInspector::MapInspector(ViewState& state)
    : state_(state), typed_(new TypedTextBar(state, [this](const TypedText& typed) { show_typed(typed); })),
      details_(new QTextBrowser), groups_(new QTextBrowser),
      listing_([this](const QString& error) { groups_->setPlainText(error); }),
      describing_([this](const QString& error) { show_details(error.toHtmlEscaped()); }) {
    setProperty("role", "card");
    details_->setObjectName("map_details");
    details_->hide();
    groups_->setObjectName("changed_groups");
    groups_->setOpenLinks(false);
    title_->set_text("What changed");
    auto* changed = new QVBoxLayout(new QWidget);
    changed->setContentsMargins({});
    changed->setSpacing(2);
    title_->setIndent(4);
    changed->addWidget(title_);
    changed->addWidget(groups_);
    auto* halves = new QSplitter(Qt::Vertical);
    halves->addWidget(details_);
    halves->addWidget(changed->parentWidget());
    halves->setSizes({1000, 1000});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(4, 6, 4, 4);
    layout->addWidget(typed_);
    layout->addWidget(halves, 1);

    connect(groups_, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
        state_.select(changed_split_, changes_->groups.at(link.path().toULong()).examples, changes_->lost.size());
    });
    connect(&state, &ViewState::selection_changed, this, [this] {
        example_ = -1;
        shows_typed_ = false;
        show_selection();
    });
}

void MapInspector::set_maps(std::vector<results::PanelSpec> specs, const std::vector<MapView*>& views) {
    const auto rows_of = [&](const std::vector<results::PanelSpec>& maps) {
        const bool has_rows = !maps.empty() && state_.contents().runs.contains(maps.front().run) &&
                              state_.source().member(maps.front().run).has_split(maps.front().split);
        return has_rows ? state_.source().member(maps.front().run).rows(maps.front().split).file : "";
    };
    example_ = !rows_of(specs).empty() && rows_of(specs) == rows_of(specs_) ? example_ : -1;
    specs_ = std::move(specs);
    views_.assign(views.begin(), views.end());
    Figure figure;
    std::ranges::transform(views, std::back_inserter(figure.panels), &MapView::panel);
    typed_->set_maps(specs_, std::move(figure));
    list_groups();
    if (example_ >= 0) {
        show_example(*tuned_map(specs_.front().split), example_);
    } else if (!shows_typed_) {
        show_selection();
    }
}

const results::PanelSpec* MapInspector::tuned_map(const std::string& split) const {
    const results::PanelSpec* found = nullptr;
    const auto is_tuned = [&](const results::PanelSpec& map) {
        return map.step != 0 && state_.contents().runs.contains(map.run) &&
               state_.source().record(map.run).origin.compared_with != map.run;
    };
    for (const results::PanelSpec& map : specs_) {
        found = map.split == split && (found == nullptr || !is_tuned(*found)) ? &map : found;
    }
    return found;
}

void MapInspector::list_groups() {
    const results::PanelSpec* map = specs_.empty() ? nullptr : tuned_map(specs_.front().split);
    if (map == nullptr) {
        listing_.cancel();
        groups_->clear();
        return;
    }
    listing_.start(
        [source = state_.source(), map = *map](const Progress& progress, const BackgroundWork::Post&) {
            const results::VectorAddress address = map.address(source);
            const auto changes = address.step < 0 ? std::make_shared<results::TextChanges>()
                                                  : results::text_changes(source, address, progress);
            return std::tuple(changes,
                              groups_html(*changes, *source.cache->rows(source.member(map.run).rows(map.split))),
                              results::run_label(*source.contents, source.selection, map.run));
        },
        [this, split = map->split](const auto& found) {
            const auto& [changes, html, label] = found;
            changed_split_ = split;
            title_->set_text(qt(changes->lost.empty() ? "What changed" : "What changed in " + label));
            // Setting the same text again would lose the place that the user has scrolled to.
            if (std::exchange(changes_, changes) != changes || groups_->document()->isEmpty()) {
                groups_->setHtml(html);
            }
        });
}

void MapInspector::show_details(const QString& html) {
    details_->setHtml(html);
    details_->setVisible(!html.isEmpty());
}

void MapInspector::mark_neighbours(std::int64_t example, const std::vector<std::vector<std::int64_t>>& by_map) {
    for (std::size_t map = 0; map < views_.size(); ++map) {
        if (views_[map] != nullptr) {
            views_[map]->set_neighbours(example, map < by_map.size() ? by_map[map] : std::vector<std::int64_t>());
        }
    }
}

void MapInspector::show_selection() {
    mark_neighbours(-1, {});
    const results::PanelSpec* map = tuned_map(state_.selection().split);
    if (map == nullptr) {
        describing_.cancel();
        show_details({});
        return;
    }
    describing_.start(
        [source = state_.source(), map = *map, flags = state_.selection().examples](const Progress&,
                                                                                    const BackgroundWork::Post&) {
            std::vector<std::int64_t> examples;
            for (std::int64_t example = 0; example < std::ssize(flags); ++example) {
                examples.insert(examples.end(), flags[example] ? 1 : 0, example);
            }
            return selection_html(source, map, examples);
        },
        [this](const QString& html) { show_details(html); });
}

void MapInspector::show_example(const results::PanelSpec& map, std::int64_t example) {
    example_ = example;
    shows_typed_ = false;
    const results::PanelSpec* tuned = map.step == 0 ? tuned_map(map.split) : nullptr;
    describing_.start(
        [source = state_.source(), maps = specs_, described = tuned != nullptr ? *tuned : map,
         example](const Progress&, const BackgroundWork::Post&) {
            std::vector<std::vector<std::int64_t>> by_map;
            for (const results::PanelSpec& own : maps) {
                const results::VectorAddress address = own.address(source);
                by_map.push_back(own.split == described.split && address.step >= 0
                                     ? results::nearest_examples(source, address, example)
                                     : std::vector<std::int64_t>());
            }
            return std::pair(example_html(source, described, example), by_map);
        },
        [this, example](const auto& found) {
            show_details(found.first);
            mark_neighbours(example, found.second);
        });
}

void MapInspector::show_typed(const TypedText& typed) {
    for (std::size_t map = 0; map < views_.size(); ++map) {
        if (views_[map] != nullptr) {
            views_[map]->set_star(map < typed.places.size() ? typed.places[map] : std::nullopt);
        }
    }
    if (!typed.places.empty()) {
        describing_.cancel();
        example_ = -1;
        shows_typed_ = true;
        show_details(typed.html);
        mark_neighbours(-1, typed.neighbours);
    } else if (std::exchange(shows_typed_, false)) {
        show_selection();
    }
}

} // namespace eigenscope::widgets
