#include "core/data/tasks/label_format.hpp"

#include <array>

namespace eigenscope::data {

#define TASK(name) LabelFormat name##_labels();
#include "core/spec/tasks/list.inc"
#undef TASK

const LabelFormat& label_format(std::string_view kind) {
    static const std::array formats = {
#define TASK(name) name##_labels(),
#include "core/spec/tasks/list.inc"
#undef TASK
    };
    return formats.at(spec::task_position(kind));
}

} // namespace eigenscope::data
