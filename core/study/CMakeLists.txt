find_package(tomlplusplus REQUIRED)

eigenscope_library(study HEADERS light
    USES analysis base data hub snapshot spec store text
    PRIVATE tomlplusplus::tomlplusplus)
eigenscope_embed(eigenscope_study demo_study demo.toml)
eigenscope_embed(eigenscope_study general_set general.tsv)
