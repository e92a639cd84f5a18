# What the benchmarks time Eigenscope against. No test needs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch=2.10.0=cpu_mkl*
  - transformers=5.17
  - accelerate=1.13
  - datasets=5.0
  - scikit-learn=1.9
  - h5py=3.16
  - pandas=3.0
  - matplotlib-base=3
  - pip=26
  - pip:
      - onnx==1.*
      - onnxruntime==1.*
      - openvino==2026.*
      - scikit-learn-intelex==2026.*
      - sentence-transformers==6.3.*
      - umap-learn==0.6.*
