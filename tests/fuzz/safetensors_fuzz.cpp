#include "core/model/formats/safetensors.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/fuzz/weight_files.hpp"

namespace eigenscope::fuzz {

std::vector<std::string> seeds() {
    return {weight_file("model.safetensors")};
}

void consume(const std::string& bytes) {
    check_tensors(model::parse_safetensors(bytes), bytes);
}

} // namespace eigenscope::fuzz
