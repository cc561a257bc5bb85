# shellcheck shell=sh
# A part of ./x: makes the crates' archives and the npm package. Nothing is published.

PROTOCOL_TYPES=web/npm/src/protocol.ts

protocol_types() {
  cargo run --quiet --locked --package liftlab --example typescript --no-default-features --features typescript
}

# Makes everything in the folder $1. The other arguments go to wasm-pack, and those after their -- on to cargo.
package() {
  need_node
  need_rust
  need_wasm_pack
  out=$1
  shift
  rm -rf "$out"
  mkdir -p "$out/work"
  package_crates
  package_npm "$@"
  rm -r "$out/work"
  say "the packages are in $out"
}

# tests/packages/run verifies the archives, by installing from them.
package_crates() {
  say "packaging the crates"
  set --
  for manifest in core/*/Cargo.toml cli/Cargo.toml; do
    set -- "$@" --package "$(sed -n '/^name = /{s/.*"\(.*\)"/\1/p;q;}' "$manifest")"
  done
  cargo package --quiet --locked --allow-dirty --no-verify --target-dir "$out/work" "$@"
  mv "$out"/work/package/*.crate "$out"
}

package_npm() {
  say "packaging for npm"
  types=$(protocol_types)
  [ "$types" = "$(cat "$PROTOCOL_TYPES")" ] || fail "$PROTOCOL_TYPES is not what the Rust types give: run ./x types"
  stage="$out/work/npm"
  wasm-pack build web/npm --mode no-install --target web --no-pack --no-typescript \
    --out-dir "$stage" --out-name bindings "$@" --locked
  npx tsc --project web/npm/tsconfig.build.json --outDir "$stage"
  cp web/npm/package.json web/npm/README.md LICENSE-APACHE LICENSE-MIT "$stage"
  node web/js/notices.js liftlab-npm >"$stage/LICENSE-OTHERS"
  version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
  (cd "$stage" && npm pkg set version="$version" && npm pack --silent --pack-destination "$out")
}
