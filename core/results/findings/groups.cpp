#include "core/results/examples/examples.hpp"
#include "core/results/findings/rules.hpp"
#include "core/results/tables/change_tables.hpp"

namespace eigenscope::results {

void add_groups(const Subject& subject, const Progress& progress, std::vector<Finding>& findings) {
    constexpr std::size_t most_rows = 20'000;
    const Member member = subject.runs().front();
    const store::RunRecord& run = member.run();
    if (!member.stored.damage.empty() || !member.has_split(spec::eval_split)) {
        return;
    }
    Source source = subject.table.source();
    source.selection = {subject.table.study().name, condition_key(member.condition)};
    const spec::Pooling pooling = shown_pooling(subject.table, subject.condition);
    const store::RowsRef file = member.rows(spec::eval_split);
    const PanelSpec map{
        .kind = "map", .run = run.id, .pooling = spec::pooling_name(pooling), .all_rows = file.count <= most_rows};
    const VectorAddress address = map.address(source);
    if (address.step < 0) {
        return;
    }
    const auto changes = text_changes(source, address, progress);
    const auto rows = source.cache->rows(file);
    const std::string model = subject.words() + (subject.runs().size() > 1 ? fmt::format(", seed {},", run.seed) : "");
    for (const TextGroup& group : changes->groups | std::views::take(subject.table.is_comparison() ? 5 : 3)) {
        Finding& found = findings.emplace_back(
            subject.finding(Finding::Rank::group, fmt::format("{} {}.", model, group.predicate), "maps"));
        found.view.runs = {run.id};
        found.view.panel = map;
        found.view.examples = group.examples;
        const store::Row& example = rows->at(group.example);
        found.group = {
            .change = group.change, .words = group.words, .example_row = example.row, .example = example_text(example)};
        std::ranges::transform(group.examples, std::back_inserter(found.group->rows),
                               [&](std::int64_t own) { return rows->at(own).row; });
    }
}

} // namespace eigenscope::results
