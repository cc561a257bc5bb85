//! Prints the protocol's types in TypeScript.
//!
//! Run it with `cargo run -p liftlab --example typescript --no-default-features --features typescript`.

use std::collections::BTreeMap;

use liftlab::protocol::{Answer, Command, Job, Reply};
use ts_rs::{Config, TS, TypeVisitor};

/// The declaration of each type that has been reached, by name.
struct Declarations {
    config: Config,
    texts: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let is_derived = T::output_path().is_some();
        if !is_derived {
            return;
        }
        let text = format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&self.config));
        match self.texts.insert(T::ident(&self.config), text.clone()) {
            None => T::visit_dependencies(self),
            Some(earlier) => assert_eq!(earlier, text, "two types have one name"),
        }
    }
}

fn main() {
    // `JSON.parse` makes no `bigint`.
    let mut declarations = Declarations { config: Config::new().with_large_int("number"), texts: BTreeMap::new() };
    declarations.visit::<Command>();
    declarations.visit::<Reply>();
    declarations.visit::<Job>();
    declarations.visit::<Answer>();

    println!("// Generated from the Rust types of `liftlab::protocol` by `./x types`.");
    for text in declarations.texts.values() {
        println!();
        text.lines().for_each(|line| println!("{}", line.trim_end()));
    }
}
