# The independent references that tests and benchmarks compare against. The product never runs Python.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch=2.10.0=cpu_mkl*
  - transformers=5.17
  - peft=0.18
  - sentencepiece=0.2.1
  - protobuf=6.33
  - scikit-learn=1.9
  - h5py=3.16
  - pyarrow=24.0
  - openpyxl=3.1
  - xlsxwriter=3.2
  - xlwt=1.3
  - ruff=0.16
  - opentsne=1.0
