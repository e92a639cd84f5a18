eigenscope_library(spec
    USES base
    PRIVATE nlohmann_json::nlohmann_json)

# A method's file is compiled twice: here for its declaration, which needs no LibTorch, and in core/train for its hooks.
file(GLOB method_files CONFIGURE_DEPENDS ../train/methods/*.cpp)
target_sources(eigenscope_spec PRIVATE ${method_files})
target_compile_definitions(eigenscope_spec PRIVATE EIGENSCOPE_DECLARING)
