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

} // namespace

const std::vector<Measure>& measures() {
    static const std::vector<Measure> all = [] {
        std::vector<Measure> list;
        for (const MeasureGroup& group : measure_groups()) {
            for (const QuantityInfo& info : group.measures) {
                list.push_back({info, group.basis});
            }
        }
        return list;
    }();
    return all;
}

const Measure& find_measure(std::string_view name) {
    return find_named(measures(), "measure", name);
}

MeasureValues measure(Basis basis, const Evidence& evidence) {
    MeasureValues values;
    for (const MeasureGroup& group : measure_groups()) {
        if (group.basis == basis) {
            for (std::size_t index = 0; const double value : group.compute(evidence)) {
                values[group.measures.at(index++).name] = value;
            }
        }
    }
    return values;
}

} // namespace eigenscope::analysis
