//! How long `explore` takes on the functions of `tests/explore`, on the password examples, and on functions that are
//! meant to use up its budgets: `./x bench`.

use std::path::Path;
use std::time::Instant;

use liftlab::protocol::ExploreOptions;
use liftlab::{Input, LiftOptions, Passes, Program};
use liftlab_test_tools::Tool;

fn time(label: &str, program: &Program, function: &str, options: &ExploreOptions) {
    let start = Instant::now();
    let found = program.explore(function, options).unwrap();
    let (extent, time) = (if found.complete { "all" } else { "some" }, start.elapsed().as_secs_f64() * 1e3);
    println!("{label}: {extent} paths, {}, in {time:.0} ms", found.paths.len());
}

fn main() {
    let (tests, mut options) = (Path::new(env!("CARGO_MANIFEST_DIR")), ExploreOptions::default());
    for file in ["functions.c", "hard.c"] {
        let Some(clang) = Tool::llvm("clang") else { break };
        let text = clang.emit_ir(&tests.join("explore").join(file), &["-O0"]);
        let program = Program::read(&Input::new(file, text).unwrap(), Passes::default()).unwrap();
        let module = program.module();
        for function in module.functions().filter(|&function| !module.global(function).linkage.is_local()) {
            time(module.name_text(function), &program, module.name_text(function), &options);
        }
    }
    for guest in ["x86_64", "aarch64", "riscv64", "riscv32", "mips"] {
        let name = format!("password-{guest}.elf");
        let input = Input::new(&name, std::fs::read(tests.join("../static/examples").join(&name)).unwrap()).unwrap();
        options.segments = liftlab::segments(&input, &LiftOptions::default()).unwrap();
        time(&name, &Program::lift(&input, &LiftOptions::default(), Passes::default()).unwrap(), "_start", &options);
    }
}
