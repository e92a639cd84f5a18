#pragma once

#include "core/data/reader.hpp"
#include "tests/data/printing.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

namespace eigenscope::data {

class Reader : public testing::Test {
protected:
    Dataset read(std::string_view content, const ReadOptions& options = {}) const {
        return read_dataset(folder.write("rows.txt", content), options);
    }

    std::string error(std::string_view content, const ReadOptions& options = {}) const {
        return test::input_error_of([&] { read(content, options); });
    }

    test::ScratchFolder folder;
};

} // namespace eigenscope::data
