#pragma once

#include "core/model/formats/byte_reader.hpp"

#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

namespace eigenscope::model {

/// One object of a pickle, as inert data.
struct PickledObject {
    enum class Kind {
        /// None, a float or the like, whose value no checkpoint needs.
        other,
        integer,
        text,
        /// A tuple, a list or a set.
        sequence,
        dictionary,
        /// The name of a class or function, in `module` and `text`. It is never looked up.
        global,
        /// What Python would get by calling `parts[0]` with `parts[1]`. Nothing is called.
        call,
        /// A reference to data outside the pickle, described by `parts[0]`.
        persistent,
    };

    Kind kind = Kind::other;
    std::int64_t integer = 0;
    std::string_view module;
    std::string_view text;
    std::vector<const PickledObject*> parts;
    /// A sequence's items, or the alternating keys and values of a dictionary or of a call's result.
    std::vector<const PickledObject*> items;
};

/// One pickle of protocol 2 to 5, read without executing anything. Its objects may refer to each other in cycles, and
/// their texts point into the reader's bytes.
class Pickle {
public:
    /// Reads up to the pickle's end. Throws InputError, with the reason alone, if it is damaged.
    explicit Pickle(ByteReader& reader);
    Pickle(const Pickle&) = delete;
    Pickle& operator=(const Pickle&) = delete;

    const PickledObject& root() const { return *root_; }
    const std::deque<PickledObject>& objects() const { return objects_; }

private:
    std::deque<PickledObject> objects_;
    const PickledObject* root_;
};

} // namespace eigenscope::model
