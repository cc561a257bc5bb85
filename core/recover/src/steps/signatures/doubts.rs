//! Says where a guess was made that the binary can neither confirm nor refute, and where a prototype was of no use.

use crate::plan::Recovery;
use crate::summary::Doubt;
use liftlab_passes::{Context, Outcome, Remark};

/// A remark names at most so many functions.
const NAMED: usize = 6;

/// One remark for each kind of doubt, with the functions that raise it.
pub(super) fn report(cx: &mut Context, recovery: &Recovery) {
    if !recovery.guesses() {
        return;
    }
    for doubt in Doubt::ALL {
        let symbols = recovery.functions().map(|function| &function.code.symbol);
        let doubted = symbols.filter(|symbol| recovery.summaries.raises(symbol.address, doubt));
        let functions: Vec<String> = doubted.map(|symbol| symbol.name.clone()).collect();
        if functions.is_empty() {
            continue;
        }
        let mut names: Vec<_> = functions.iter().take(NAMED).map(|name| format!("@{}", name.escape_debug())).collect();
        if functions.len() > NAMED {
            names.push(format!("and {} more", functions.len() - NAMED));
        }
        let message = format!("{}: {}", assumption(recovery, doubt), names.join(", "));
        cx.say(Remark { functions, ..Remark::new(Outcome::Assumed, message) });
    }
}

pub(super) fn report_ignored_prototypes(cx: &mut Context, recovery: &Recovery) {
    for (&address, &global) in &recovery.lifted.globals {
        if recovery.summaries.ignores_given(address) {
            let message =
                "the given parameters are not used: the code reads others, or it is not sure where they travel";
            cx.say(Remark { function: cx.edit.show(global), ..Remark::new(Outcome::Declined, message) });
        }
    }
}

fn assumption(recovery: &Recovery, doubt: Doubt) -> String {
    let guest = recovery.binary.guest;
    let name = |register| guest.isa.state.name(register);
    match doubt {
        Doubt::SecondInteger => {
            let such = if guest.isa.bits == 32 { "a `long long` or a pair" } else { "a pair" };
            let second = name(guest.abi.integer_results[1]);
            format!("these are taken not to return {such}, whose other half would be in {second}")
        }
        Doubt::SecondFloat => {
            let second = name(guest.abi.float_results[1]);
            format!("these are taken not to return a struct of floats, whose second would be in {second}")
        }
        Doubt::ResultAddress => {
            let register = guest.abi.result_address.map_or("", name);
            format!("these are taken not to pass {register} on to an unknown callee that returns a large struct")
        }
        Doubt::LeadingFloats => {
            "these pass their own arguments on to an unknown callee, and which of those are floats is a guess"
                .to_owned()
        }
        Doubt::SignallingNan => "these are taken never to give fmaxnm or fminnm a signalling NaN".to_owned(),
    }
}
