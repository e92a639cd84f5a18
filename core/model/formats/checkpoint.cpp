#include "core/model/formats/checkpoint.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/model/formats/safetensors.hpp"
#include "core/model/formats/torch_file.hpp"

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/mman.h>

#include <set>

namespace eigenscope::model {
namespace {

std::set<std::filesystem::path> shards_in(const std::filesystem::path& index) {
    try {
        std::set<std::filesystem::path> shards;
        const auto content = nlohmann::json::parse(read_file(index));
        for (const auto& entry : content.at("weight_map")) {
            const std::filesystem::path name = entry.get<std::string>();
            if (name != name.filename()) {
                throw InputError("{} names the shard {}, which is outside its folder", index.string(), name.string());
            }
            shards.insert(index.parent_path() / name);
        }
        return shards;
    } catch (const nlohmann::json::exception& error) {
        throw InputError("{} is damaged ({}); download or save the model again", index.string(), error.what());
    }
}

std::set<std::filesystem::path> weight_files_in(const std::filesystem::path& folder) {
    for (const std::string name : {"model.safetensors", "pytorch_model.bin"}) {
        if (std::filesystem::exists(folder / name)) {
            return {folder / name};
        }
        if (const auto index = folder / (name + ".index.json"); std::filesystem::exists(index)) {
            return shards_in(index);
        }
    }
    throw InputError("{} has no weights; it needs model.safetensors or pytorch_model.bin, whole or in shards",
                     folder.string());
}

} // namespace

Checkpoint::Checkpoint(const std::filesystem::path& folder) {
    for (const auto& path : weight_files_in(folder)) {
        add_file(path);
    }
}

Checkpoint Checkpoint::of_file(const std::filesystem::path& path) {
    Checkpoint checkpoint;
    checkpoint.add_file(path);
    return checkpoint;
}

void Checkpoint::add_file(const std::filesystem::path& path) {
    if (!std::filesystem::is_regular_file(path) || std::filesystem::is_empty(path)) {
        throw InputError("{} is missing or empty; download or save the model again", path.string());
    }
    const FileHandle file(path, O_RDONLY);
    const auto size = std::filesystem::file_size(path);
    void* const start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
    if (start == MAP_FAILED) {
        throw_system_error("map", path);
    }
    mappings_.emplace_back(start, [size](void* mapped) { ::munmap(mapped, size); });

    const std::string_view bytes(static_cast<const char*>(start), size);
    if (bytes.starts_with("version https://git-lfs")) {
        throw InputError("{} is a Git LFS pointer, not the weights; run `git lfs pull` in its folder", path.string());
    }
    try {
        tensors_.merge(path.extension() == ".safetensors" ? parse_safetensors(bytes) : parse_torch_file(bytes));
    } catch (const InputError& error) {
        throw InputError("cannot read {}: {}; download or save the model again", path.string(), error.what());
    }
}

} // namespace eigenscope::model
