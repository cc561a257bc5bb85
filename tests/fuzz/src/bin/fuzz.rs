//! Hands libFuzzer's inputs to the target that `FUZZ_TARGET` names, after writing its first ones into `FUZZ_CORPUS`.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use liftlab_fuzz::Target;

static TARGET: LazyLock<&Target> = LazyLock::new(|| Target::named(&env::var("FUZZ_TARGET").unwrap_or_default()));

fn sow() {
    let Some(corpus) = env::var_os("FUZZ_CORPUS") else { return };
    for (index, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{index}")), seed).expect("the corpus is a folder");
    }
}

libfuzzer_sys::fuzz_target!(init: sow(), |input: &[u8]| (TARGET.test)(input));
