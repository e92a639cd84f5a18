# The independent references that tests compare against, and what app/python is tested and checked with.
# The programs never run Python.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch=2.10.0=cpu_mkl*
  - transformers=5.17
  - accelerate=1.13
  - peft=0.18
  - datasets=5.0
  - sentencepiece=0.2.1
  - protobuf=6.33
  - scikit-learn=1.9
  - h5py=3.16
  - pyarrow=24.0
  - openpyxl=3.1
  - xlsxwriter=3.2
  - xlwt=1.3
  - opentsne=1.0
  - pandas=3.0
  - pandas-stubs=3.0
  - setuptools=84
  - pip=26
  - pytest=9.1
  - mypy=1.20
  - ruff=0.16
  # conda-forge's build excludes transformers 5.
  - pip:
      - sentence-transformers==6.3.*
      - setfit==1.2.*
