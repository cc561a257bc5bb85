//! A scope of `!noalias` begins anew each time that its declaration is run. So an access promises more than it did if
//! it is copied, or if it is run more often for one run of the declaration.

use liftlab_ir::{Block, Map, Metadata, Node};

use super::Sides;
use crate::symbolic::{Program, Result, declared_list, refuse};

/// The blocks in which a scope is declared, and those of the accesses that are in it or promise to keep out of it.
#[derive(Default)]
struct Scope {
    declarations: Vec<Block>,
    accesses: Vec<Block>,
    /// For each declaration, how many accesses come before it in the order of the blocks.
    starts: Vec<usize>,
}

/// Refuses a target whose scopes may last longer than the source's.
pub(super) fn are_kept(Sides { source, target }: &Sides) -> Result<()> {
    let (before, after) = (scopes(source), scopes(target));
    if source.aliasing.renews_scopes && scoped_accesses(target) > scoped_accesses(source) {
        return refuse("the target copies accesses with `!noalias` within their scope, which is not modelled");
    }
    // A declaration that is run a second time ends the scope that the first began.
    for (name, old) in before.iter().filter(|(_, scope)| scope.declarations.len() > 1) {
        if after.get(name).is_some_and(|new| new.joins_stretches_of(old)) {
            return refuse("the target keeps more accesses in one scope of `!noalias`, which is not modelled");
        }
    }
    let is_widened = |(name, old): (&String, &Scope)| {
        let is_renewed = old.declarations.iter().any(|&block| source.flow.headers_around(block).next().is_some());
        is_renewed && after.get(name).is_some_and(|new| new.loops_spanned(target) > old.loops_spanned(source))
    };
    if before.iter().any(is_widened) {
        refuse("the target keeps a scope of `!noalias` for more trips of a loop, which is not modelled")
    } else {
        Ok(())
    }
}

impl Scope {
    /// Whether two accesses may have lost the declaration between them. If accesses are gone, it is not known which.
    fn joins_stretches_of(&self, old: &Scope) -> bool {
        let parts_accesses = |start: &usize| (1..old.accesses.len()).contains(start);
        let mut partings = old.starts.iter().filter(|start| parts_accesses(start));
        if self.accesses.len() == old.accesses.len() {
            return partings.any(|start| !self.starts.contains(start));
        }
        self.accesses.len() > 1 && partings.next().is_some() && self.starts.len() < old.starts.len()
    }

    /// The most loops around an access that can repeat without declaring the scope again.
    fn loops_spanned(&self, Program { flow, .. }: &Program) -> usize {
        let declares = |header| self.declarations.iter().any(|&block| flow.is_within(block, header));
        let spanned = |&access: &Block| flow.headers_around(access).filter(|&header| !declares(header)).count();
        self.accesses.iter().map(spanned).max().unwrap_or(0)
    }
}

fn scoped_accesses(Program { module, function, .. }: &Program) -> usize {
    module.body(*function).filter(|&inst| module.attachment(inst, "noalias").is_some()).count()
}

/// By the names that they have on both sides.
fn scopes(program @ Program { module, flow, .. }: &Program) -> Map<String, Scope> {
    let mut found = Map::<String, Scope>::default();
    for &block in &flow.order {
        for inst in module.insts(block) {
            for name in names(program, declared_list(module, inst)) {
                let scope = found.entry(name).or_default();
                scope.declarations.push(block);
                scope.starts.push(scope.accesses.len());
            }
            for name in
                ["noalias", "alias.scope"].into_iter().flat_map(|kind| names(program, module.attachment(inst, kind)))
            {
                found.entry(name).or_default().accesses.push(block);
            }
        }
    }
    found
}

fn names(program: &Program, list: Option<Node>) -> Vec<String> {
    let items = list.into_iter().flat_map(|list| &program.module.node(list).items);
    let name = |item: &Metadata| match *item {
        Metadata::Node(scope) => Some(program.aliasing.name_of_scope(program.module, scope)),
        _ => None,
    };
    items.filter_map(name).collect()
}
