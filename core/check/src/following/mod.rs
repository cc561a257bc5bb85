//! Following calls: where the two sides do not make the same calls, the callees are written out in private copies.
//!
//! A copy of the source refines the source, and a copy of the target is refined by the target, so a proof about the
//! copies is one about the originals. This is trusted, and shares nothing with the pass `inline`.

mod pointers;
mod promises;
mod splice;

use liftlab_ir::annotations::Meaning;
use liftlab_ir::{Block, Editor, Global, Inst, Map, Module, OrderedSet, Set};

pub(crate) use self::pointers::only_stored;
use crate::symbolic::{Annotations, FunctionInModule, Unmodelled, refuse};

/// No more instructions than this are written out on each side.
const INSTRUCTIONS: usize = 20_000;
/// Nor are calls followed deeper than this.
const ROUNDS: usize = 16;

/// Whose calls are followed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Callees {
    /// A call that only one side makes directly may match one that the other makes through a pointer.
    None,
    /// Those that one side does not call at all. Copying a loop's body changes how often the others are called.
    OfOneSide,
    /// Those that one side calls in more places than the other.
    Unequal,
}

/// The source and the target, with some calls written out.
pub(crate) struct Followed<'m> {
    sides: [Copy<'m>; 2],
    /// Why some call that should have been followed was not.
    pub obstacle: Option<String>,
}

struct Copy<'m> {
    original: FunctionInModule<'m>,
    /// Made when the first call is followed.
    edit: Option<Editor>,
    /// For a call that came with a callee's body, the callees that it is within.
    within: Map<Inst, Vec<Global>>,
    written: usize,
    /// The function, and the callees that have been written out in it.
    bodies: OrderedSet<Global>,
    /// The blocks that came with callees which do not promise `mustprogress`.
    exempt: Set<Block>,
}

impl<'m> Followed<'m> {
    pub fn new(subjects: [FunctionInModule<'m>; 2], callees: Callees) -> Self {
        let sides = subjects.map(|original| Copy {
            original,
            edit: None,
            within: Map::default(),
            written: 0,
            bodies: OrderedSet::from_iter([original.function]),
            exempt: Set::default(),
        });
        let mut followed = Followed { sides, obstacle: None };
        for _ in 0..ROUNDS {
            if callees == Callees::None || !followed.follow_unmatched(callees) {
                break;
            }
        }
        followed
    }

    pub fn subjects(&self) -> [FunctionInModule<'_>; 2] {
        [self.sides[0].subject(), self.sides[1].subject()]
    }

    pub fn exempt(&self) -> [&Set<Block>; 2] {
        [&self.sides[0].exempt, &self.sides[1].exempt]
    }

    /// Code may move between the functions, but may not lose a safeguard such as `sspreq` on the way. One that some
    /// function of the source has, some function of the target has. One that all have, all have.
    pub fn keeps_safeguards(&self) -> Result<(), Unmodelled> {
        let [olds, news] = [self.sides[0].safeguards(), self.sides[1].safeguards()];
        for safeguard in olds.iter().flatten() {
            let has_it = |function: &Vec<String>| function.contains(safeguard);
            if !news.iter().any(has_it) || (olds.iter().all(has_it) && !news.iter().all(has_it)) {
                return refuse(format!("the target has lost {safeguard}"));
            }
        }
        Ok(())
    }

    /// How many instructions have been written out.
    pub fn size(&self) -> usize {
        self.sides[0].written + self.sides[1].written
    }

    /// Returns whether it has followed any call.
    fn follow_unmatched(&mut self, callees: Callees) -> bool {
        let calls = [self.sides[0].calls(false), self.sides[1].calls(true)];
        let mut counts = Map::<&str, [usize; 2]>::default();
        for (side, calls) in calls.iter().enumerate() {
            calls.iter().for_each(|(_, _, name)| counts.entry(name).or_default()[side] += 1);
        }
        let is_unmatched = |[old, new]: [usize; 2]| old != new && (callees == Callees::Unequal || old.min(new) == 0);
        let mut has_followed = false;
        for ((side, calls), is_target) in self.sides.iter_mut().zip(&calls).zip([false, true]) {
            for (call, callee, name) in calls.iter().filter(|(_, _, name)| is_unmatched(counts[name.as_str()])) {
                match side.follow(*call, *callee, is_target) {
                    Ok(()) => has_followed = true,
                    Err(Unmodelled(why)) => drop(self.obstacle.get_or_insert(format!("{name} {why}"))),
                }
            }
        }
        has_followed
    }
}

impl Copy<'_> {
    fn subject(&self) -> FunctionInModule<'_> {
        FunctionInModule {
            module: self.edit.as_deref().unwrap_or(self.original.module),
            function: self.original.function,
        }
    }

    /// For each body, in words.
    fn safeguards(&self) -> Vec<Vec<String>> {
        let module = self.original.module;
        let of_body = |&function: &Global| {
            let annotations = Annotations::of_attributes(module, &module.function(function).attributes);
            annotations.with_meaning(Meaning::Safeguard).map(|safeguard| safeguard.words.clone()).collect()
        };
        self.bodies.iter().map(of_body).collect()
    }

    /// Each call of a known function with a body, with the callee and its name. A pointer may be poison, so only the
    /// source is seen through one.
    fn calls(&self, is_target: bool) -> Vec<(Inst, Global, String)> {
        let FunctionInModule { module, function } = self.subject();
        let callee =
            |inst| if is_target { module.as_call(inst)?.function() } else { pointers::constant_callee(module, inst) };
        let direct = module.body(function).filter_map(|inst| Some((inst, callee(inst)?)));
        let defined = direct.filter(|&(_, callee)| module.has_body(callee));
        defined.map(|(inst, callee)| (inst, callee, module.show(callee))).collect()
    }

    fn follow(&mut self, call: Inst, callee: Global, is_target: bool) -> Result<(), Unmodelled> {
        let mut within = self.within.get(&call).cloned().unwrap_or_else(|| vec![self.original.function]);
        if within.contains(&callee) {
            return Err(Unmodelled("is recursive".to_owned()));
        }
        self.written += self.original.module.body(callee).take(INSTRUCTIONS.saturating_sub(self.written) + 1).count();
        if self.written > INSTRUCTIONS {
            return Err(Unmodelled(format!("would take the callees past {INSTRUCTIONS} instructions")));
        }
        promises::can_follow(self.subject(), call, callee, is_target)?;
        let edit = self.edit.get_or_insert_with(|| Editor::new(self.original.module.clone()));
        within.push(callee);
        self.bodies.insert(callee);
        let written = splice::write_out(edit, call, callee, is_target);
        for inner in written.calls {
            self.within.insert(inner, within.clone());
        }
        if !edit.has_attribute(edit.function(callee).attributes.function, "mustprogress") {
            self.exempt.extend(written.blocks);
        }
        Ok(())
    }
}

/// Whether a block can be reached again from itself.
pub(crate) fn is_in_cycle(module: &Module, block: Block) -> bool {
    let (mut pending, mut seen): (Vec<_>, _) = (module.successors(block).collect(), Set::default());
    while let Some(next) = pending.pop() {
        if seen.insert(next) {
            pending.extend(module.successors(next));
        }
    }
    seen.contains(&block)
}
