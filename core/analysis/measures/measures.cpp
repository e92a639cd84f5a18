#include "core/analysis/measures/measures.hpp"

#include "core/base/named.hpp"

namespace eigenscope::analysis {

#define MEASURES(file) MeasureGroup declare_##file();
#include "core/analysis/measures/list.inc"
#undef MEASURES

namespace {

const std::vector<MeasureGroup>& measure_groups() {
    static const std::vector<MeasureGroup> groups = {
#define MEASURES(file) declare_##file(),
#include "core/analysis/measures/list.inc"
#undef MEASURES
    };
    return groups;
}

MeasureValues measure_groups_that(const MeasureInput& input, const std::function<bool(const MeasureGroup&)>& wanted) {
    MeasureValues values;
    for (const MeasureGroup& group : measure_groups()) {
        for (std::size_t index = 0; const double value : wanted(group) ? group.compute(input) : std::vector<double>()) {
            values[group.measures.at(index++).name] = value;
        }
    }
    return values;
}

} // namespace

const std::vector<Measure>& measures() {
    static const std::vector<Measure> all = [] {
        std::vector<Measure> list;
        for (const MeasureGroup& group : measure_groups()) {
            for (const QuantityInfo& info : group.measures) {
                list.push_back({info, group.basis, group.recorded});
            }
        }
        return list;
    }();
    return all;
}

const Measure& find_measure(std::string_view name) {
    return find_named(measures(), "measure", name);
}

MeasureValues measure(Basis basis, const MeasureInput& input) {
    return measure_groups_that(input, [basis](const MeasureGroup& group) { return group.basis == basis; });
}

MeasureValues measure_for_snapshot(const MeasureInput& input) {
    return measure_groups_that(input, &MeasureGroup::recorded);
}

} // namespace eigenscope::analysis
