//! Using a trip count in a transform: computing it before the loop, or saying why there is none.

use liftlab_analysis::{Expr, Loop, Uncounted, is_never_poison};
use liftlab_ir::{Arg, Editor, Inst, Module, Op, OrderedSet, Position, Value};

use crate::rewrite::Expander;
use crate::{Context, Refusal};

/// A count that can be branched on. The old loop might have ended before it branched on poison, so it may be frozen.
/// The arguments in it are left to [`CountedArguments`].
pub(super) fn defined(edit: &mut Editor, the_loop: &Loop, back_edges: Expr, expander: &mut Expander) -> Expr {
    let surely_tests = the_loop.blocks.len() == 1 && the_loop.insts(edit).all(|inst| edit.always_continues(inst));
    if surely_tests || !back_edges.any_value(&|value| value.as_arg().is_none() && !is_never_poison(edit, value)) {
        return back_edges;
    }
    let count = expander.expand(edit, &back_edges, "back.edges");
    let frozen = edit.at(expander.position).named("back.edges.frozen").freeze(count);
    Expr::value(edit, frozen).expect("a count is an integer")
}

/// The arguments that counts are computed from. One without `noundef` may be `undef`, and so be one number for the count
/// and another for the loop's own test.
#[derive(Default)]
pub(super) struct CountedArguments {
    open: OrderedSet<Arg>,
    /// Whether a count is computed from an address, by `ptrtoint`.
    has_address: bool,
}

impl CountedArguments {
    pub fn add(&mut self, module: &Module, count: &Expr) {
        let values: OrderedSet<Value> = count.values().into_iter().collect();
        self.has_address |= values.iter().any(|&value| module.types.is_ptr(module.type_of(value)));
        self.add_values(module, values);
    }

    /// The same for the numbers that some instructions are computed from. A frozen pointer would hide where it points.
    pub fn add_numbers(&mut self, module: &Module, insts: impl IntoIterator<Item = Inst>) {
        let mut found = Self::default();
        found.add_values(module, insts.into_iter().flat_map(|inst| module.operands(inst)).copied().collect());
        self.open.extend(found.open.into_iter().filter(|&arg| !module.types.is_ptr(module.type_of(arg))));
    }

    fn add_values(&mut self, module: &Module, mut values: OrderedSet<Value>) {
        let mut next = 0;
        while let Some(&value) = values.get_index(next) {
            next += 1;
            match value {
                Value::Arg(arg) if !is_never_poison(module, value) => drop(self.open.insert(arg)),
                Value::Inst(inst) if module.op(inst) == Op::Phi || passes_on_undef(module, inst) => {
                    values.extend(module.operands(inst));
                }
                _ => {}
            }
        }
    }

    /// Makes the whole function see one value of each.
    pub fn freeze(self, cx: &mut Context) {
        if self.has_address {
            cx.exposes_pointers();
        }
        let (edit, function) = (&mut *cx.edit, cx.function);
        for arg in self.open.into_iter().rev() {
            edit.label(format!("freeze {}, which may be undef", edit.show(arg)));
            let (top, name) = (Position::start(edit, edit.entry(function)), edit.derived_name(arg, "frozen"));
            let frozen = edit.at(top).named(name).freeze(arg.into());
            edit.replace_uses_if(arg, frozen, |_, at| Value::Inst(at.user) != frozen);
        }
    }
}

fn passes_on_undef(module: &Module, inst: Inst) -> bool {
    module.op(inst).is_pure() || (module.op(inst) != Op::Freeze && module.is_speculatable(inst))
}

pub(super) fn unknown(module: &Module, why: Uncounted) -> Refusal {
    let (reason, culprit) = match why {
        Uncounted::NotSimplified => ("it has no preheader".to_owned(), None),
        Uncounted::NoTest(branch) => ("its latch does not end in a test that leaves it".to_owned(), Some(branch)),
        Uncounted::NoCounter(test) => (
            format!("`{}` does not compare a counter with a bound that the loop leaves alone", module.show(test)),
            test.as_inst(),
        ),
        Uncounted::Diverges(test) => {
            (format!("the counter in `{}` may never meet its bound", module.show(test)), test.as_inst())
        }
    };
    let refusal = Refusal::new(format!("its trip count is unknown, since {reason}"));
    culprit.into_iter().fold(refusal, |refusal, inst| refusal.blaming(module, inst))
}
