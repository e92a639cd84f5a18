# The C++ and shell linters. ruff is in the Python environment.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1
  # For clang's own headers, such as the vector intrinsics, which clang-tools leaves out.
  - clang-22=22.1
  # The headers of core/model/cuda_graphs.cpp.
  - cuda-version=12.9
  - cuda-cudart-dev_linux-64
  - cuda-crt-dev_linux-64
  - shellcheck=0.11
