#include "core/model/formats/torch_file.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/fuzz/weight_files.hpp"

namespace eigenscope::fuzz {

std::vector<std::string> seeds() {
    return {weight_file("zip.bin"), weight_file("legacy.bin"), weight_file("protocol_4.bin")};
}

void consume(const std::string& bytes) {
    check_tensors(model::parse_torch_file(bytes), bytes);
}

} // namespace eigenscope::fuzz
