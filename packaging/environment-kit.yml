# What a bare GPU host has, for the GPU kit to be built against and tried with. PyTorch must be the host's version.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip=26
  - patchelf
  - pip:
      - torch==2.11.0
      - transformers==5.17.*
      - accelerate==1.*
