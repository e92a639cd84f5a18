#include "core/model/formats/torch_file.hpp"

#include "core/model/formats/pickle.hpp"
#include "core/model/formats/zip_directory.hpp"

#include <algorithm>

namespace eigenscope::model {
namespace {

using Kind = PickledObject::Kind;

/// Each storage's bytes, by its key.
using Storages = std::map<std::string_view, std::string_view>;

struct StorageClass {
    ElementType type;
    std::uint64_t element_bytes;
};

const PickledObject& item_of(const PickledObject& sequence, std::size_t index, Kind kind) {
    if (index >= sequence.items.size() || sequence.items[index]->kind != kind) {
        throw InputError("a tensor's description is damaged");
    }
    return *sequence.items[index];
}

spec::Shape integers_of(const PickledObject& sequence) {
    constexpr std::size_t most_axes = 16;
    if (sequence.items.size() > most_axes) {
        throw InputError("a tensor has more than {} axes", most_axes);
    }
    spec::Shape integers;
    for (std::size_t index = 0; index < sequence.items.size(); ++index) {
        integers.push_back(item_of(sequence, index, Kind::integer).integer);
    }
    return integers;
}

/// A storage is described as ("storage", class, key, device, element count), and the older form adds a view of the
/// storage.
std::string_view storage_key(const PickledObject& storage) {
    return item_of(*storage.parts[0], 2, Kind::text).text;
}

StorageClass storage_class(const PickledObject& storage) {
    using enum ElementType;
    static const std::map<std::string_view, StorageClass> classes = {
        {"DoubleStorage", {float64, 8}},    {"FloatStorage", {float32, 4}}, {"HalfStorage", {float16, 2}},
        {"BFloat16Storage", {bfloat16, 2}}, {"LongStorage", {other, 8}},    {"IntStorage", {other, 4}},
        {"ShortStorage", {other, 2}},       {"CharStorage", {other, 1}},    {"ByteStorage", {other, 1}},
        {"BoolStorage", {other, 1}}};
    const auto name = item_of(*storage.parts[0], 1, Kind::global).text;
    if (!classes.contains(name)) {
        throw InputError("it holds a {}, which is not supported", name.substr(0, 40));
    }
    return classes.at(name);
}

/// Returns the arguments if the object is a call of a PyTorch function whose name starts with `what`, or else null.
const PickledObject* rebuilt_from(const PickledObject& object, std::string_view what) {
    const bool matches = object.kind == Kind::call && object.parts[0]->module == "torch._utils" &&
                         object.parts[0]->text.starts_with(what);
    return matches ? object.parts[1] : nullptr;
}

StoredTensor tensor_from(const PickledObject& object, const Storages& storages) {
    const auto* parameter = rebuilt_from(object, "_rebuild_parameter");
    const auto* arguments = rebuilt_from(parameter ? item_of(*parameter, 0, Kind::call) : object, "_rebuild_tensor");
    if (arguments == nullptr) {
        return {};
    }
    const auto& storage = item_of(*arguments, 0, Kind::persistent);
    const auto& description = storage.parts[0]->items;
    if (description.size() > 5 && description[5]->kind == Kind::sequence) {
        throw InputError("it has views of storages, as PyTorch wrote before version 1");
    }
    const auto bytes = storages.find(storage_key(storage));
    if (bytes == storages.end()) {
        throw InputError("a tensor's data is missing");
    }
    return view_storage(bytes->second, storage_class(storage).type, item_of(*arguments, 1, Kind::integer).integer,
                        integers_of(item_of(*arguments, 2, Kind::sequence)),
                        integers_of(item_of(*arguments, 3, Kind::sequence)));
}

StoredTensors tensors_from(const PickledObject& state_dict, const Storages& storages) {
    constexpr std::size_t longest_name = 1000;
    StoredTensors tensors;
    for (std::size_t index = 0; index + 1 < state_dict.items.size(); index += 2) {
        const auto& key = *state_dict.items[index];
        if (key.kind == Kind::text && key.text.size() <= longest_name) {
            tensors[std::string(key.text)] = tensor_from(*state_dict.items[index + 1], storages);
        }
    }
    if (std::ranges::all_of(tensors, [](const auto& entry) { return entry.second.type == ElementType::other; })) {
        throw InputError("it holds no state dict, as torch.save(model.state_dict(), path) writes");
    }
    return tensors;
}

/// NAME/data.pkl is the state dict, and NAME/data/KEY a storage.
StoredTensors parse_zip_form(std::string_view file) {
    Storages storages;
    std::string_view state_dict;
    for (const auto& [path, bytes] : parse_stored_zip(file)) {
        const auto name = path.substr(path.find('/') + 1);
        if (name == "data.pkl") {
            state_dict = bytes;
        } else if (name.starts_with("data/")) {
            storages[name.substr(5)] = bytes;
        } else if (name == "byteorder" && bytes != "little") {
            throw InputError("it was written on a big-endian machine");
        }
    }
    ByteReader reader(state_dict);
    return tensors_from(Pickle(reader).root(), storages);
}

/// The older form is five pickles, the last of which lists the storages. Each storage follows, after its element count.
StoredTensors parse_legacy_form(std::string_view file) {
    ByteReader reader(file);
    const Pickle magic_number(reader);
    const Pickle version(reader);
    const Pickle system(reader);
    const Pickle state_dict(reader);
    const Pickle keys(reader);

    std::map<std::string_view, std::uint64_t> element_bytes;
    for (const auto& object : state_dict.objects()) {
        if (object.kind == Kind::persistent && item_of(*object.parts[0], 0, Kind::text).text == "storage") {
            element_bytes[storage_key(object)] = storage_class(object).element_bytes;
        }
    }
    Storages storages;
    for (const auto* key : keys.root().items) {
        const auto elements = reader.number<std::uint64_t>();
        if (!element_bytes.contains(key->text) || elements > file.size()) {
            throw InputError("its list of storages is damaged, or it ends too early");
        }
        storages[key->text] = reader.take(elements * element_bytes.at(key->text));
    }
    return tensors_from(state_dict.root(), storages);
}

} // namespace

StoredTensors parse_torch_file(std::string_view file) {
    constexpr std::string_view legacy_magic_number = "\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
    if (file.starts_with("PK\3\4")) {
        return parse_zip_form(file);
    }
    if (file.substr(0, 32).find(legacy_magic_number) != std::string_view::npos) {
        return parse_legacy_form(file);
    }
    throw InputError("it is not a file that torch.save wrote");
}

} // namespace eigenscope::model
