# torch and torchvision without CUDA, for the Linux bundle. pip installs everything else.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  # The generic build has the same oneDNN convolutions as the MKL build, without MKL's size and licence.
  - pytorch=*=cpu_generic*
  - torchvision=*=cpu*
  - libblas=*=*openblas
