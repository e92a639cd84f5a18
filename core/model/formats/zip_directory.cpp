#include "core/model/formats/zip_directory.hpp"

#include "core/model/formats/byte_reader.hpp"

#include <limits>

namespace eigenscope::model {
namespace {

/// A reader placed after the signature that must stand at `offset`.
ByteReader zip_record(std::string_view file, std::uint64_t offset, std::string_view signature) {
    ByteReader reader(file, offset);
    if (reader.take(signature.size()) != signature) {
        throw InputError("its ZIP directory is damaged");
    }
    return reader;
}

struct ZipDirectory {
    std::uint64_t members;
    std::uint64_t offset;
};

ZipDirectory find_zip_directory(std::string_view file) {
    constexpr std::size_t locator_size = 20;
    const auto end = file.rfind("PK\5\6");
    if (end == std::string_view::npos) {
        throw InputError("it ends too early");
    }
    if (end >= locator_size && file.substr(end - locator_size).starts_with("PK\6\7")) {
        const auto zip64_end = ByteReader(file, end - locator_size + 8).number<std::uint64_t>();
        auto record = zip_record(file, zip64_end, "PK\6\6");
        record.take(28); // The record's size, versions and disk numbers.
        const auto members = record.number<std::uint64_t>();
        record.take(8);
        return {members, record.number<std::uint64_t>()};
    }
    return {ByteReader(file, end + 10).number<std::uint16_t>(), ByteReader(file, end + 16).number<std::uint32_t>()};
}

/// The ZIP64 extra field, which holds those of a member's sizes and offset that do not fit in 32 bits.
ByteReader zip64_field(std::string_view extra_fields) {
    for (ByteReader reader(extra_fields); !reader.rest().empty();) {
        const auto tag = reader.number<std::uint16_t>();
        const auto field = reader.take(reader.number<std::uint16_t>());
        if (tag == 1) {
            return ByteReader(field);
        }
    }
    return ByteReader({});
}

std::string_view member_data(std::string_view file, std::uint64_t header_offset, std::uint64_t size) {
    auto header = zip_record(file, header_offset, "PK\3\4");
    header.take(22); // Fields that the directory also holds.
    const auto name_size = header.number<std::uint16_t>();
    const auto extra_size = header.number<std::uint16_t>();
    header.take(name_size + extra_size);
    return header.take(size);
}

} // namespace

std::map<std::string_view, std::string_view> parse_stored_zip(std::string_view file) {
    const auto directory = find_zip_directory(file);
    auto rest = ByteReader(file, directory.offset).rest();
    std::map<std::string_view, std::string_view> members;
    for (std::uint64_t index = 0; index < directory.members; ++index) {
        auto entry = zip_record(rest, 0, "PK\1\2");
        entry.take(6); // Versions and flags.
        if (entry.number<std::uint16_t>() != 0) {
            throw InputError("it is compressed, which torch.save never does");
        }
        entry.take(8); // Time and checksum.
        std::uint64_t packed_size = entry.number<std::uint32_t>();
        std::uint64_t size = entry.number<std::uint32_t>();
        const auto name_size = entry.number<std::uint16_t>();
        const auto extra_size = entry.number<std::uint16_t>();
        const auto comment_size = entry.number<std::uint16_t>();
        entry.take(8); // Disk and attributes.
        std::uint64_t offset = entry.number<std::uint32_t>();
        const auto name = entry.take(name_size);
        auto wide = zip64_field(entry.take(extra_size));
        for (auto* const number : {&size, &packed_size, &offset}) {
            if (*number == std::numeric_limits<std::uint32_t>::max()) {
                *number = wide.number<std::uint64_t>();
            }
        }
        entry.take(comment_size);
        rest = entry.rest();
        members[name] = member_data(file, offset, size);
    }
    return members;
}

} // namespace eigenscope::model
