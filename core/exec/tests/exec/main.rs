mod calls;
mod host;
mod native;
mod stepping;
mod undefined;
mod values;

use liftlab_exec::{Datum, Machine, NoHost, Stop};
use liftlab_ir::Module;

fn read(text: &str) -> Module {
    liftlab_ir::read(text).unwrap_or_else(|fault| panic!("{}", fault.render("test.ll", text))).module
}

/// Calls `@f`, which has no arguments.
fn run(module: &Module) -> Result<Datum, Stop> {
    Machine::new(module)?.call(module.find_global("f").unwrap(), &[], &mut NoHost)
}

/// A module whose `@f` runs these instructions, which are parted by `;`, and returns `%r`.
fn snippet(preamble: &str, result: &str, body: &str) -> Module {
    read(&format!("{preamble}\ndefine {result} @f() {{\nentry:\n{}\nret {result} %r\n}}", body.replace(';', "\n")))
}

/// What `@f` gives, or why it stops.
fn outcome(module: &Module) -> String {
    run(module).map_or_else(|stop| stop.to_string(), |value| value.to_string())
}

/// Each case is a result type, a body and the value.
#[track_caller]
fn expect_values(preamble: &str, cases: &[(&str, &str, &str)]) {
    for (result, body, expected) in cases {
        assert_eq!(outcome(&snippet(preamble, result, body)), *expected, "{body}");
    }
}
