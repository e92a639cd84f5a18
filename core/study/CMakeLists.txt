find_package(tomlplusplus REQUIRED)

eigenscope_library(study HEADERS light
    USES analysis base data hub snapshot spec store text
    PRIVATE tomlplusplus::tomlplusplus)
eigenscope_embed(eigenscope_study general_set general.tsv)
eigenscope_embed(eigenscope_study demo_study demo/messages.toml)
eigenscope_embed(eigenscope_study demo_train demo/messages-train.tsv)
eigenscope_embed(eigenscope_study demo_eval demo/messages-eval.tsv)
eigenscope_embed(eigenscope_study demo_sarcasm demo/messages-sarcasm.tsv)
eigenscope_embed(eigenscope_study demo_search demo/help-search.tsv)
