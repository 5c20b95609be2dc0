name: Rust
description: Installs the oldest Rust that the crate supports, and keeps its builds between runs.

inputs:
  cache-name:
    description: Tells apart the builds of one job's matrix.
    default: default

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
        rustup toolchain install "$version" --profile minimal --no-self-update
        rustup default "$version"
    - uses: actions/cache@v5
      with:
        path: |
          ~/.cargo/registry
          target/release
          fuzz/target
        key: cargo-${{ runner.os }}-${{ github.job }}-${{ inputs.cache-name }}-${{ hashFiles('Cargo.toml', 'Cargo.lock') }}
