# Builds and runs Eigenscope. packaging/dev swaps the LibTorch build for CUDA's where it is wanted.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.10.0=cpu_mkl*
  - qt6-main=6.11
  - qt6-charts=6.11
  - libgl-devel=1.7
  - fonts-conda-forge=1
  - hdf5=2.1=nompi*
  - highfive=3.3
  - eigen=5.0
  - libboost-headers=1.91
  - tbb-devel=2023.1
  - nlohmann_json=3.12
  - tomlplusplus=3.3
  - cli11=2.7
  - fmt=12.1
  - libsentencepiece=0.2.1
  - pcre2=10.47
  - libutf8proc=2.11
  - libparquet=24.0
  - libarchive=3.8
  - icu=78
  - expat=2.8
  - freexl=2.0
  # For FreeXL. Its 4.2 packages hold a GoogleTest that overwrites ours.
  - minizip=4.0
  - libcurl=8
  - openssl=3
  - zlib=1.3
  # Tests
  - gtest=1.17
  - poppler=26
  # Tools
  - cxx-compiler=2.0
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - mold=2.40
  - pkg-config=0.29
