# The conda package; see docs/start/install.md. The pins are those of environment.yml.
schema_version: 1

package:
  name: eigenscope
  version: "0.1.0"

source:
  path: ..

build:
  number: 0
  skip: not (linux and x86_64)
  script:
    - >-
      cmake -S . -B build-package -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_BUILD_TYPE=Release
      -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
      -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
    - cmake --build build-package --parallel "$CPU_COUNT"
    - cmake --install build-package --strip

requirements:
  build:
    - gcc_linux-64 15.*
    - gxx_linux-64 15.*
    # The oldest C library that LibTorch runs on, so that the package does on as many clusters.
    - sysroot_linux-64 2.28.*
    - cmake 4.4.*
    - ninja 1.13.*
    - pkg-config 0.29.*
  host:
    # Nothing here compiles for CUDA, so the smaller build serves for both.
    - libtorch ==2.10.0 cpu_mkl*
    - qt6-main 6.11.*
    - qt6-charts 6.11.*
    - libgl-devel 1.7.*
    - hdf5 2.1.* nompi*
    - highfive 3.3.*
    - eigen 5.0.*
    - libboost-headers 1.91.*
    - tbb-devel 2023.1.*
    - nlohmann_json 3.12.*
    - tomlplusplus 3.3.*
    - cli11 2.7.*
    - fmt 12.1.*
    - libsentencepiece 0.2.1.*
    - pcre2 10.47.*
    - libutf8proc 2.11.*
    - libparquet 24.0.*
    - libarrow 24.0.*
    - libarchive 3.8.*
    - icu 78.*
    - expat 2.8.*
    - freexl 2.0.*
    - minizip 4.0.*
    - libcurl 8.*
    - openssl 3.*
    - zlib 1.3.*
  run:
    - libtorch 2.10.*
    - fonts-conda-forge 1.*

tests:
  - package_contents:
      bin:
        - eigenscope
        - eigenscope-engine
      files:
        - share/applications/eigenscope.desktop
        - share/icons/hicolor/scalable/apps/eigenscope.svg
        - share/metainfo/local.eigenscope.Eigenscope.metainfo.xml
        - share/bash-completion/completions/eigenscope
  - script:
      - eigenscope --version
      - eigenscope-engine inspect

about:
  summary: Fine-tunes a text encoder and shows what that does to its representations
  license: GPL-3.0-only
  license_file: LICENSE
