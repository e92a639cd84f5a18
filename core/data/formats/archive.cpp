#include "core/data/formats/archive.hpp"

#include "core/base/audience.hpp"
#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/limits.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <clocale>
#include <memory>
#include <unordered_map>

namespace eigenscope::data {

namespace {

/// libarchive converts names to the thread's locale, and loses those that the locale cannot write.
class Utf8Locale {
public:
    Utf8Locale() : locale_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), previous_(uselocale(locale_)) {}
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;

    ~Utf8Locale() {
        uselocale(previous_);
        if (locale_ != nullptr) {
            freelocale(locale_);
        }
    }

private:
    locale_t locale_;
    locale_t previous_;
};

class ArchiveReader {
public:
    explicit ArchiveReader(std::string_view bytes) : ArchiveReader() {
        check(archive_read_open_memory(handle_.get(), bytes.data(), bytes.size()));
    }

    explicit ArchiveReader(const std::filesystem::path& path) : ArchiveReader() {
        check(archive_read_open_filename(handle_.get(), path.c_str(), buffer_.size()));
    }

    /// Moves to the next file, and returns its path.
    std::optional<std::string> next_file() {
        while (check(archive_read_next_header(handle_.get(), &entry_)) != ARCHIVE_EOF) {
            if (archive_format(handle_.get()) == ARCHIVE_FORMAT_RAW) {
                return "";
            }
            if (archive_entry_filetype(entry_) != AE_IFDIR) {
                const char* path = archive_entry_pathname(entry_);
                const std::string_view name = path != nullptr ? path : "?";
                return repaired_utf8(name.substr(name.starts_with("./") ? 2 : 0));
            }
        }
        return std::nullopt;
    }

    std::string content(std::size_t allowance) {
        if (archive_entry_hardlink(entry_) != nullptr || archive_entry_symlink(entry_) != nullptr) {
            throw InputError("it holds a link in place of a file; pack it with tar's --dereference --hard-dereference");
        }
        const auto fail_beyond_allowance = [&](std::size_t size) {
            if (size > allowance) {
                throw InputError("it unpacks to more than the limit of {}; use a part of it",
                                 bytes_text(max_file_bytes));
            }
        };
        std::string content;
        const auto stated_size = static_cast<std::size_t>(archive_entry_size(entry_));
        fail_beyond_allowance(stated_size);
        content.reserve(stated_size);
        for (auto block = next_block(); !block.empty(); block = next_block()) {
            fail_beyond_allowance(content.size() + block.size());
            content += block;
        }
        return content;
    }

    /// Returns the next block of the current file, or an empty block at its end.
    std::string_view next_block() {
        const auto count = archive_read_data(handle_.get(), buffer_.data(), buffer_.size());
        check(count < 0 ? ARCHIVE_FATAL : ARCHIVE_OK);
        return {buffer_.data(), static_cast<std::size_t>(count)};
    }

private:
    ArchiveReader() {
        for (const auto support :
             {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
              archive_read_support_filter_zstd, archive_read_support_format_zip, archive_read_support_format_tar,
              archive_read_support_format_raw, archive_read_support_format_empty}) {
            support(handle_.get());
        }
    }

    int check(int status) const {
        if (status < ARCHIVE_WARN) {
            const char* reason = archive_error_string(handle_.get());
            throw InputError("the archive is damaged, cut short or encrypted ({})",
                             repaired_utf8(trimmed(reason != nullptr ? reason : "no reason given")));
        }
        return status;
    }

    Utf8Locale locale_;
    std::unique_ptr<archive, decltype(&archive_read_free)> handle_{archive_read_new(), archive_read_free};
    archive_entry* entry_ = nullptr;
    std::array<char, 1 << 16> buffer_{};
};

} // namespace

std::optional<std::string> archive_kind(std::string_view bytes) {
    using namespace std::string_view_literals;
    struct Signature {
        std::size_t offset;
        std::string_view bytes;
        const char* kind;
    };
    constexpr std::array<Signature, 8> signatures{{{0, "\x1F\x8B", "gzip"},
                                                   {0, "PK\3\4", "zip"},
                                                   {0, "PK\5\6", "zip"},
                                                   {4, "1AY&SY", "bzip2"},
                                                   {0, "\xFD\x37zXZ", "xz"},
                                                   {0, "\x28\xB5\x2F\xFD", "zstd"},
                                                   {257, "ustar\0"sv, "tar"},
                                                   {257, "ustar  \0"sv, "tar"}}};
    for (const auto& signature : signatures) {
        if (bytes.size() > signature.offset && bytes.substr(signature.offset).starts_with(signature.bytes)) {
            return signature.kind;
        }
    }
    return std::nullopt;
}

std::function<std::string()> read_in_blocks(const std::filesystem::path& path) {
    add_source(path);
    const auto reader = std::make_shared<ArchiveReader>(path);
    if (reader->next_file() != "") {
        return nullptr;
    }
    return [reader] { return std::string(reader->next_block()); };
}

std::vector<std::string> list_archive(std::string_view bytes) {
    std::vector<std::string> paths;
    ArchiveReader reader(bytes);
    while (const auto path = reader.next_file()) {
        paths.push_back(*path);
        if (path->empty()) {
            break;
        }
        if (paths.size() > max_archive_entries) {
            throw InputError("it holds more files than the limit of {}", max_archive_entries);
        }
    }
    return paths;
}

std::vector<std::string> read_archive(std::string_view bytes, const std::vector<std::string>& paths) {
    std::unordered_map<std::string_view, std::size_t> wanted;
    for (const auto& path : paths) {
        if (!wanted.try_emplace(path, wanted.size()).second) {
            throw InputError("it holds two files named {}; pack it again", path);
        }
    }
    std::vector<std::string> contents(paths.size());
    std::size_t allowance = max_file_bytes;
    ArchiveReader reader(bytes);
    for (std::optional<std::string> path; !wanted.empty() && (path = reader.next_file());) {
        if (const auto member = wanted.extract(*path)) {
            contents[member.mapped()] = reader.content(allowance);
            allowance -= contents[member.mapped()].size();
        }
    }
    return contents;
}

} // namespace eigenscope::data
