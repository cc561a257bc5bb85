#!/bin/sh
# Builds, serves and tests liftlab, and fetches into .tools/ whatever that needs. Run ./x for the commands.
set -eu
cd "$(dirname "$0")"

TOOLS="$PWD/.tools"
WASM=wasm32-unknown-unknown
TRUNK_VERSION=0.21.14
BINDGEN_VERSION=$(sed -n 's/^wasm-bindgen = "=\(.*\)"$/\1/p' Cargo.toml)
export TRUNK_SKIP_VERSION_CHECK=true

usage() {
  cat <<'END'
Usage: ./x COMMAND

  serve [--port N]     build the playground, serve it, and rebuild it when a source changes
  build                build the playground into dist/
  test                 everything: lint, test-rust, test-browser
  lint                 rustfmt, clippy, shellcheck, the TypeScript checker and ESLint
  test-rust [ARGS]     the Rust tests; ARGS go to cargo test
  test-browser [ARGS]  the browser tests; ARGS go to playwright test
  bench [ARGS]         all the benchmarks, or with ARGS those that cargo bench picks
  bench-browser        only the benchmark in Chromium
  picture              make docs/playground.png anew
END
}

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

# Tools

find_conda() {
  for CONDA in micromamba mamba conda; do
    if has "$CONDA"; then return 0; fi
  done
  return 1
}

# Puts the command $1 on PATH from the conda-forge package $2, in an environment of its own.
from_conda() {
  if [ ! -x "$TOOLS/$1/bin/$1" ]; then
    find_conda || return 1
    say "fetching $2 with $CONDA"
    "$CONDA" create --yes --quiet --prefix "$TOOLS/$1" --override-channels --channel conda-forge "$2" >&2 || return 1
  fi
  PATH="$TOOLS/$1/bin:$PATH"
}

rust_has_wasm() {
  has rustc && [ -d "$(rustc --print target-libdir --target "$WASM" 2>/dev/null)" ]
}

need_rust() {
  if rust_has_wasm; then return; fi
  if [ ! -x "$TOOLS/env/bin/rustc" ] && find_conda; then
    say "fetching Rust for WebAssembly, Trunk and Binaryen with $CONDA"
    "$CONDA" env create --yes --quiet --prefix "$TOOLS/env" --file environment.yml >&2
  fi
  if [ -x "$TOOLS/env/bin/rustc" ]; then
    PATH="$TOOLS/env/bin:$PATH"
    # Two compilers that share a folder rebuild each other's work.
    export CARGO_TARGET_DIR="$PWD/target/conda"
  elif has rustup; then
    say "adding the WebAssembly target with rustup"
    rustup target add "$WASM"
  else
    fail "liftlab needs Rust with the $WASM target: install rustup or micromamba, and run ./x again"
  fi
}

need_trunk() {
  PATH="$TOOLS/wasm-bindgen-$BINDGEN_VERSION/bin:$PATH:$TOOLS/trunk-$TRUNK_VERSION/bin"
  if [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $BINDGEN_VERSION" ]; then
    say "building wasm-bindgen $BINDGEN_VERSION, which takes a few minutes, once"
    CARGO_PROFILE_DEV_DEBUG=0 cargo install wasm-bindgen-cli --version "$BINDGEN_VERSION" --locked --debug \
      --no-default-features --bin wasm-bindgen --root "$TOOLS/wasm-bindgen-$BINDGEN_VERSION"
  fi
  if ! has trunk && ! from_conda trunk "trunk=$TRUNK_VERSION"; then
    say "building Trunk $TRUNK_VERSION, which takes a few minutes, once"
    cargo install trunk --version "$TRUNK_VERSION" --locked --root "$TOOLS/trunk-$TRUNK_VERSION"
  fi
  if ! has wasm-opt && ! from_conda wasm-opt binaryen; then
    say "Trunk will fetch wasm-opt"
    export TRUNK_OFFLINE=false
  fi
}

need_node() {
  if ! node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)' 2>/dev/null; then
    from_conda node 'nodejs>=20' || fail "liftlab needs Node.js 20 or later: install it or micromamba, and run ./x again"
  fi
  if ! cmp -s package-lock.json node_modules/.installed; then
    say "fetching the npm packages"
    npm ci --ignore-scripts --no-audit --no-fund
    cp package-lock.json node_modules/.installed
  fi
}

need_browser() {
  for browser in "${CHROMIUM:-}" chromium chromium-browser google-chrome; do
    if has "$browser"; then
      CHROMIUM=$(command -v "$browser")
      export CHROMIUM
      return
    fi
  done
  say "making sure that Playwright has its Chromium"
  npx playwright install chromium
}

# Runs the cargo command $1 on every package but those that only build for the browser.
cargo_native() {
  subcommand=$1
  shift
  cargo "$subcommand" --locked --workspace \
    --exclude liftlab-page --exclude liftlab-worker --exclude liftlab-lifter --exclude liftlab-checker "$@"
}

# Commands

site_is_fresh() {
  [ -f dist/index.html ] && [ -z "$(find core web static Cargo.toml Cargo.lock Trunk.toml package-lock.json \
    -newer dist/index.html -print | head -n 1)" ]
}

build() {
  need_node
  if site_is_fresh; then
    say "dist/ is up to date"
    return
  fi
  need_rust
  need_trunk
  say "building the playground into dist/"
  started=$(mktemp)
  trunk build
  # A source that was saved during the build must count as newer than the site.
  touch -r "$started" dist/index.html
  rm "$started"
}

serve() {
  need_node
  need_rust
  need_trunk
  say "building the playground; its address follows"
  exec trunk serve "$@"
}

lint() {
  need_node
  need_rust
  say "rustfmt"
  cargo fmt --all --check
  say "clippy"
  cargo_native clippy --all-targets -- -D warnings
  # One at a time, so that the page is checked without the compiler that the worker brings in.
  for package in liftlab-page liftlab-worker liftlab-lifter liftlab-checker; do
    cargo clippy --locked --package "$package" --target "$WASM" --all-targets -- -D warnings
  done
  say "shellcheck"
  if has shellcheck || from_conda shellcheck shellcheck; then
    shellcheck x .ci/run static/examples/compile
  elif [ "${CI:-}" = true ]; then
    fail "shellcheck is missing"
  else
    say "SKIPPED: shellcheck is not installed"
  fi
  say "TypeScript and ESLint"
  npx tsc
  npx eslint --max-warnings 0 .
}

test_rust() {
  need_rust
  say "Rust tests"
  cargo_native test "$@"
}

test_browser() {
  build
  need_browser
  say "browser tests"
  npx playwright test --config tests/browser "$@"
}

bench_browser() {
  build
  need_browser
  npx playwright test --config tests/browser/bench.config.ts
}

picture() {
  build
  need_browser
  npx playwright test --config tests/browser/picture.config.ts
}

command=${1:-help}
[ $# -eq 0 ] || shift
case $command in
  serve) serve "$@" ;;
  build) build ;;
  test)
    lint
    test_rust
    test_browser
    say "all passed"
    ;;
  lint) lint ;;
  test-rust) test_rust "$@" ;;
  test-browser) test_browser "$@" ;;
  bench)
    need_rust
    cargo build --locked --release --package liftlab-cli
    cargo_native bench --bench '*' "$@"
    if [ $# -eq 0 ]; then bench_browser; fi
    ;;
  bench-browser) bench_browser ;;
  picture) picture ;;
  help | -h | --help) usage ;;
  *)
    usage >&2
    exit 2
    ;;
esac
