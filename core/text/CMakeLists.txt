pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-i18n icu-uc)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_library(sentencepiece_library sentencepiece REQUIRED)

eigenscope_library(text
    SOURCES added_tokens.cpp byte_bpe.cpp loader.cpp overview.cpp support.cpp tokenizer.cpp unicode.cpp unigram.cpp
            vocabulary_files.cpp wordpiece.cpp
    USES base spec data hub
    PRIVATE PkgConfig::icu PkgConfig::pcre2 PkgConfig::utf8proc ${sentencepiece_library} nlohmann_json::nlohmann_json)
