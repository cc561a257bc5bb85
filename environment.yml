# The toolchain that ./x fetches when the Rust on PATH cannot build for WebAssembly.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rust=1.96.0
  - rust-std-wasm32-unknown-unknown=1.96.0
  - trunk=0.21.14
  - wasm-pack=0.14.0
  - binaryen=121
