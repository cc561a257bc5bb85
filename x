#!/bin/sh
# Builds, serves, packages and tests liftlab, and fetches into .tools/ whatever that needs. Run ./x for the commands.
set -eu
cd "$(dirname "$0")"

. scripts/tools.sh
. scripts/package.sh
. scripts/fuzz.sh

usage() {
  cat <<'END'
Usage: ./x COMMAND

  serve [--port N]     build the playground, serve it, and rebuild it when a source changes
  build                build the playground into dist/
  package              make the crates' archives and the npm package, in target/packages/
  types                write web/npm/src/protocol.ts anew from the protocol's Rust types
  test                 everything: lint, test-rust, test-packages, test-browser
  lint                 rustfmt, clippy, shellcheck, actionlint, the TypeScript checker and ESLint
  test-rust [ARGS]     the Rust tests; ARGS go to cargo test
  test-packages        install and use each package outside the checkout
  test-browser [ARGS]  the browser tests; ARGS go to playwright test
  bench [ARGS]         all the benchmarks, or with ARGS those that cargo bench picks
  bench-browser        only the benchmark in Chromium
  fuzz [TARGET [ARGS]] fuzz every target, or one, for ten minutes each; ARGS go to libFuzzer
  picture              make docs/playground.png anew
END
}

# Runs the cargo command $1 on every package but those that only build for the browser.
cargo_native() {
  subcommand=$1
  shift
  cargo "$subcommand" --locked --workspace \
    --exclude liftlab-page --exclude liftlab-worker --exclude liftlab-lifter --exclude liftlab-checker \
    --exclude liftlab-npm "$@"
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
  cargo_native clippy --all-targets --features liftlab-fuzz/libfuzzer-sys -- -D warnings
  # One at a time, so that the page is checked without the compiler that the worker brings in.
  for package in liftlab-page liftlab-worker liftlab-lifter liftlab-checker liftlab-npm; do
    cargo clippy --locked --package "$package" --target "$WASM" --all-targets -- -D warnings
  done
  run_linter shellcheck x scripts/*.sh .ci/run tests/packages/run static/examples/compile
  run_linter actionlint .github/workflows/*.yml
  say "TypeScript and ESLint"
  npx tsc
  npx eslint --max-warnings 0 .
}

test_rust() {
  need_rust
  say "Rust tests"
  cargo_native test "$@"
}

test_packages() {
  packages="$PWD/target/test-packages"
  package "$packages" --dev -- --config "$PWD/tests/packages/cargo-config.toml"
  need_browser
  tests/packages/run "$packages"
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
  package) package "$PWD/target/packages" --profile web -- ;;
  types)
    need_rust
    types=$(protocol_types)
    printf '%s\n' "$types" >"$PROTOCOL_TYPES"
    ;;
  test)
    lint
    test_rust
    test_packages
    test_browser
    say "all passed"
    ;;
  lint) lint ;;
  test-rust) test_rust "$@" ;;
  test-packages) test_packages ;;
  test-browser) test_browser "$@" ;;
  bench)
    need_rust
    need_pypcode
    cargo build --locked --release --package liftlab-cli
    cargo_native bench --bench '*' "$@"
    if [ $# -eq 0 ]; then bench_browser; fi
    ;;
  bench-browser) bench_browser ;;
  fuzz) fuzz "$@" ;;
  picture) picture ;;
  help | -h | --help) usage ;;
  *)
    usage >&2
    exit 2
    ;;
esac
