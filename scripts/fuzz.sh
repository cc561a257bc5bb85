# shellcheck shell=sh
# A part of ./x: runs the targets of tests/fuzz. What they learn and find is kept in target/fuzz/.

FUZZ_VERSION=0.13.2
FUZZ_FOLDER="$PWD/target/fuzz"

need_cargo_fuzz() {
  has cargo || need_rust
  has c++ || fail "libFuzzer needs a C++ compiler"
  PATH="$PATH:$TOOLS/cargo-fuzz-$FUZZ_VERSION/bin"
  if ! has cargo-fuzz; then
    say "building cargo-fuzz $FUZZ_VERSION, once"
    cargo install cargo-fuzz --version "$FUZZ_VERSION" --locked --debug --root "$TOOLS/cargo-fuzz-$FUZZ_VERSION"
  fi
}

fuzz_target() {
  export FUZZ_TARGET="$1" FUZZ_CORPUS="$FUZZ_FOLDER/corpus/$1"
  shift
  say "fuzzing $FUZZ_TARGET"
  mkdir -p "$FUZZ_CORPUS" "$FUZZ_FOLDER/found"
  # There is no unsafe code for a sanitizer to watch, and without one stable Rust will do.
  CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_OPT_LEVEL=2 \
    cargo fuzz run --fuzz-dir tests/fuzz --target-dir "$FUZZ_FOLDER/build" --sanitizer none --codegen-units 16 \
    --features libfuzzer-sys,libfuzzer-sys/link_libfuzzer fuzz "$FUZZ_CORPUS" -- \
    -artifact_prefix="$FUZZ_FOLDER/found/$FUZZ_TARGET-" -max_total_time=600 -max_len=16384 -timeout=60 "$@"
}

fuzz() {
  need_cargo_fuzz
  if [ $# -gt 0 ]; then
    fuzz_target "$@"
  else
    targets=$(sed -n 's/^ *Target { name: "\([a-z]*\)".*/\1/p' tests/fuzz/src/lib.rs)
    for target in $targets; do fuzz_target "$target"; done
  fi
}
