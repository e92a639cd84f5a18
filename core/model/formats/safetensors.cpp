#include "core/model/formats/safetensors.hpp"

#include "core/base/files.hpp"
#include "core/model/formats/byte_reader.hpp"

#include <fcntl.h>
#include <nlohmann/json.hpp>

namespace eigenscope::model {
namespace {

ElementType safetensors_type(const std::string& name) {
    static const std::map<std::string, ElementType> types = {{"F64", ElementType::float64},
                                                             {"F32", ElementType::float32},
                                                             {"F16", ElementType::float16},
                                                             {"BF16", ElementType::bfloat16}};
    return types.contains(name) ? types.at(name) : ElementType::other;
}

spec::Shape whole_numbers(const nlohmann::json& list) {
    spec::Shape numbers;
    for (const auto& number : list) {
        if (!number.is_number_unsigned() || number.get<std::int64_t>() < 0) {
            throw InputError("a size in its header is not a whole number");
        }
        numbers.push_back(number.get<std::int64_t>());
    }
    return numbers;
}

StoredTensor locate_tensor(const std::string& name, const nlohmann::json& entry, std::string_view data) {
    const auto range = whole_numbers(entry.at("data_offsets"));
    if (range.size() != 2 || range[0] > range[1]) {
        throw InputError("the data_offsets of {} are not a valid range", name);
    }
    const auto storage = ByteReader(data, range[0]).take(range[1] - range[0]);
    const auto shape = whole_numbers(entry.at("shape"));
    const auto type = safetensors_type(entry.at("dtype").get<std::string>());
    auto tensor = view_storage(storage, type, 0, shape, row_major_strides(shape));
    if (type != ElementType::other && tensor.bytes.size() != storage.size()) {
        throw InputError("the shape of {} does not fit its {} bytes", name, storage.size());
    }
    return tensor;
}

} // namespace

StoredTensors parse_safetensors(std::string_view file) {
    constexpr std::uint64_t largest_header = 100'000'000;
    ByteReader reader(file);
    const auto header_size = reader.number<std::uint64_t>();
    if (header_size > largest_header || !reader.rest().starts_with('{')) {
        throw InputError("it is not a safetensors file");
    }
    try {
        const auto header = nlohmann::json::parse(reader.take(header_size));
        StoredTensors tensors;
        for (const auto& [name, entry] : header.items()) {
            if (name != "__metadata__") {
                tensors[name] = locate_tensor(name, entry, reader.rest());
            }
        }
        // If tensors share memory, `save_model` stores only one, and its metadata maps the others' names to that one's.
        const auto metadata = header.value("__metadata__", nlohmann::json::object());
        for (const auto& [alias, name] : metadata.items()) {
            if (name.is_string() && tensors.contains(name.get<std::string>())) {
                tensors.try_emplace(alias, tensors.at(name.get<std::string>()));
            }
        }
        return tensors;
    } catch (const nlohmann::json::exception& error) {
        throw InputError("its header is damaged ({})", error.what());
    }
}

void write_safetensors(const std::filesystem::path& path, const std::map<std::string, FloatTensor>& tensors) {
    nlohmann::json entries = {{"__metadata__", {{"format", "pt"}}}};
    std::size_t start = 0;
    for (const auto& [name, tensor] : tensors) {
        const auto end = start + tensor.values.size_bytes();
        entries[name] = {{"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {start, end}}};
        start = end;
    }
    auto header = entries.dump();
    // Spaces align the data, so that readers can use it in place.
    header.resize((header.size() + 7) / 8 * 8, ' ');
    const std::uint64_t header_size = header.size();

    replace_file(path, [&](const std::filesystem::path& partial) {
        const FileHandle file(partial, O_WRONLY | O_CREAT | O_TRUNC);
        file.write({reinterpret_cast<const char*>(&header_size), sizeof header_size});
        file.write(header);
        for (const auto& [name, tensor] : tensors) {
            file.write({reinterpret_cast<const char*>(tensor.values.data()), tensor.values.size_bytes()});
        }
    });
}

} // namespace eigenscope::model
