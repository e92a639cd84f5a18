#include "core/hub/sha256.hpp"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <array>
#include <fstream>
#include <memory>
#include <vector>

namespace eigenscope::hub {

namespace {

class Digest {
public:
    explicit Digest(const EVP_MD* algorithm) {
        if (!context_ || EVP_DigestInit_ex(context_.get(), algorithm, nullptr) != 1) {
            throw std::runtime_error("OpenSSL cannot start a checksum");
        }
    }

    void add(std::string_view bytes) { EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()); }

    void add_file(const std::filesystem::path& path, const Progress& progress) {
        std::error_code failure;
        const auto size = std::filesystem::file_size(path, failure);
        if (failure) {
            throw InputError("cannot read {}: {}", path.string(), failure.message());
        }
        const auto activity = "Checking " + path.filename().string();
        std::ifstream file(path, std::ios::binary);
        std::vector<char> buffer(std::size_t{1} << 20);
        std::uint64_t done = 0;
        while (file.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
            add({buffer.data(), static_cast<std::size_t>(file.gcount())});
            done += file.gcount();
            progress.advance(activity, done, size);
        }
        if (!file.eof()) {
            throw InputError("cannot read {}; check its permissions", path.string());
        }
    }

    std::string finish() {
        std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
        unsigned length = 0;
        EVP_DigestFinal_ex(context_.get(), bytes.data(), &length);
        return fmt::format("{:02x}", fmt::join(bytes.begin(), bytes.begin() + length, ""));
    }

private:
    std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

} // namespace

std::string sha256(std::string_view bytes) {
    Digest digest(EVP_sha256());
    digest.add(bytes);
    return digest.finish();
}

std::string sha256_of_file(const std::filesystem::path& path, const Progress& progress) {
    Digest digest(EVP_sha256());
    digest.add_file(path, progress);
    return digest.finish();
}

std::string git_blob_id(const std::filesystem::path& path) {
    Digest digest(EVP_sha1());
    digest.add(fmt::format("blob {}{}", std::filesystem::file_size(path), '\0'));
    digest.add_file(path, {});
    return digest.finish();
}

} // namespace eigenscope::hub
