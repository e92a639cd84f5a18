# The C++ and shell linters. ruff is in the Python environment.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1
  # For clang's own headers, such as the vector intrinsics, which clang-tools leaves out.
  - clang-22=22.1
  - shellcheck=0.11
