#include "core/model/formats/pickle.hpp"

#include <map>

namespace eigenscope::model {
namespace {

enum class Opcode : std::uint8_t {
    mark = '(',
    empty_tuple = ')',
    stop = '.',
    bytes32 = 'B',
    bytes8 = 'C',
    float64 = 'G',
    int32 = 'J',
    uint8 = 'K',
    uint16 = 'M',
    none = 'N',
    persistent_id = 'Q',
    reduce = 'R',
    string32 = 'T',
    string8 = 'U',
    unicode32 = 'X',
    empty_list = ']',
    append = 'a',
    build = 'b',
    global = 'c',
    appends = 'e',
    get8 = 'h',
    get32 = 'j',
    put8 = 'q',
    put32 = 'r',
    set_item = 's',
    tuple = 't',
    set_items = 'u',
    empty_dictionary = '}',
    protocol = 0x80,
    new_object = 0x81,
    tuple1 = 0x85,
    tuple2 = 0x86,
    tuple3 = 0x87,
    new_true = 0x88,
    new_false = 0x89,
    long_integer = 0x8a,
    unicode8 = 0x8c,
    empty_set = 0x8f,
    add_items = 0x90,
    stack_global = 0x93,
    memoize = 0x94,
    frame = 0x95,
};

/// Python's stack machine, with each call recorded rather than made.
class Unpickler {
public:
    using Kind = PickledObject::Kind;
    using Objects = std::vector<const PickledObject*>;

    Unpickler(ByteReader& reader, std::deque<PickledObject>& objects) : reader_(reader), objects_(objects) {}

    const PickledObject* run() {
        // A state dict takes about 30 instructions for each tensor. The limit bounds the memory that a hostile file can
        // claim.
        constexpr int most_instructions = 2'000'000;
        for (int count = 0; count < most_instructions; ++count) {
            const auto opcode = reader_.number<Opcode>();
            if (opcode == Opcode::stop) {
                return top();
            }
            if (!read_scalar(opcode) && !read_container(opcode) && !read_reference(opcode)) {
                throw InputError("it has the unexpected pickle instruction {:#04x}", static_cast<int>(opcode));
            }
        }
        throw InputError("its pickle has more than {} instructions", most_instructions);
    }

private:
    bool read_scalar(Opcode opcode) {
        using enum Opcode;
        switch (opcode) {
        case none:
        case new_true:
        case new_false:
            return push({});
        case float64:
            reader_.take(8);
            return push({});
        case uint8:
            return push({.kind = Kind::integer, .integer = reader_.number<std::uint8_t>()});
        case uint16:
            return push({.kind = Kind::integer, .integer = reader_.number<std::uint16_t>()});
        case int32:
            return push({.kind = Kind::integer, .integer = reader_.number<std::int32_t>()});
        case long_integer:
            return push(long_from(reader_.take(reader_.number<std::uint8_t>())));
        case unicode8:
        case string8:
        case bytes8:
            return push({.kind = Kind::text, .text = reader_.take(reader_.number<std::uint8_t>())});
        case unicode32:
        case string32:
        case bytes32:
            return push({.kind = Kind::text, .text = reader_.take(reader_.number<std::uint32_t>())});
        case protocol:
        case frame:
            reader_.take(opcode == protocol ? 1 : 8);
            return true;
        default:
            return false;
        }
    }

    bool read_container(Opcode opcode) {
        using enum Opcode;
        switch (opcode) {
        case mark:
            marks_.push_back(stack_.size());
            return true;
        case empty_tuple:
        case empty_list:
        case empty_set:
            return push({.kind = Kind::sequence});
        case empty_dictionary:
            return push({.kind = Kind::dictionary});
        case tuple:
            return push({.kind = Kind::sequence, .items = pop_to_mark()});
        case tuple1:
            return push({.kind = Kind::sequence, .items = pop(1)});
        case tuple2:
            return push({.kind = Kind::sequence, .items = pop(2)});
        case tuple3:
            return push({.kind = Kind::sequence, .items = pop(3)});
        case append:
            return extend_top(pop(1));
        case set_item:
            return extend_top(pop(2));
        case appends:
        case add_items:
        case set_items:
            return extend_top(pop_to_mark());
        default:
            return false;
        }
    }

    bool read_reference(Opcode opcode) {
        using enum Opcode;
        switch (opcode) {
        case global:
            return push({.kind = Kind::global, .module = reader_.line(), .text = reader_.line()});
        case stack_global: {
            const auto names = pop(2);
            return push({.kind = Kind::global, .module = names[0]->text, .text = names[1]->text});
        }
        case reduce:
        case new_object:
            return push({.kind = Kind::call, .parts = pop(2)});
        case persistent_id:
            return push({.kind = Kind::persistent, .parts = pop(1)});
        case build:
            pop(1); // An object's attributes, which hold no weights.
            return true;
        case put8:
            return remember(reader_.number<std::uint8_t>());
        case put32:
            return remember(reader_.number<std::uint32_t>());
        case memoize:
            return remember(memo_.size());
        case get8:
            return recall(reader_.number<std::uint8_t>());
        case get32:
            return recall(reader_.number<std::uint32_t>());
        default:
            return false;
        }
    }

    /// A negative number, or one beyond 63 bits, cannot be a size, and so gets the kind `other`.
    static PickledObject long_from(std::string_view bytes) {
        PickledObject object;
        if (bytes.size() <= sizeof object.integer && (bytes.empty() || (bytes.back() & 0x80) == 0)) {
            object.kind = Kind::integer;
            bytes.copy(reinterpret_cast<char*>(&object.integer), bytes.size());
        }
        return object;
    }

    static void require(bool holds) {
        if (!holds) {
            throw InputError("its pickle is damaged");
        }
    }

    PickledObject* top() const {
        require(!stack_.empty());
        return stack_.back();
    }

    bool push(PickledObject object) {
        stack_.push_back(&objects_.emplace_back(std::move(object)));
        return true;
    }

    Objects pop(std::size_t count) {
        require(count <= stack_.size());
        Objects popped(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
        stack_.resize(stack_.size() - count);
        return popped;
    }

    Objects pop_to_mark() {
        require(!marks_.empty() && marks_.back() <= stack_.size());
        const auto count = stack_.size() - marks_.back();
        marks_.pop_back();
        return pop(count);
    }

    bool extend_top(const Objects& items) {
        top()->items.insert(top()->items.end(), items.begin(), items.end());
        return true;
    }

    bool remember(std::size_t key) {
        memo_[key] = top();
        return true;
    }

    bool recall(std::size_t key) {
        require(memo_.contains(key));
        stack_.push_back(memo_.at(key));
        return true;
    }

    ByteReader& reader_;
    std::deque<PickledObject>& objects_;
    std::vector<PickledObject*> stack_;
    std::vector<std::size_t> marks_;
    std::map<std::size_t, PickledObject*> memo_;
};

} // namespace

Pickle::Pickle(ByteReader& reader) : root_(Unpickler(reader, objects_).run()) {}

} // namespace eigenscope::model
