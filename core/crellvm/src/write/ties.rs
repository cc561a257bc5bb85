//! Tying a source value that is gone to the target value that stands for it, where the former is defined.

use liftlab_ir::{Inst, Op, Value};

use super::Obstacle;
use super::align::Alignment;
use super::argument::Argument;
use crate::syntax::Scope::Source;
use crate::syntax::{Atom, Fact, Operation, Register, Tag, Type};

impl Argument<'_> {
    pub fn tie(&mut self, old: Inst, new: Value) -> Result<(), Obstacle> {
        let Alignment { source, kept, variables, .. } = self.alignment;
        match (source.module.op(old), source.module.operands(old)) {
            (Op::Load(_), [pointer]) if variables.contains(pointer) && !kept.contains_key(pointer) => {
                self.tie_variable(old, new)
            }
            // Only the source can know that nothing else points to a variable, so that is the longer way.
            (Op::Load(_), [pointer]) if variables.contains(pointer) => {
                self.tie_redundant_load(old, new).or_else(|_| self.tie_variable(old, new))
            }
            (Op::Load(_), _) => self.tie_redundant_load(old, new),
            (Op::Phi, _) => self.tie_phi(old, new),
            _ => match Operation::of(source.module, old) {
                Some(operation) => self.equate(&source.atom(old), &operation, new, &self.site(old)).map(drop),
                None => self.no_rule(old),
            },
        }
    }

    /// A phi whose entries all stand for one target value, or for those of another phi.
    fn tie_phi(&mut self, old: Inst, new: Value) -> Result<(), Obstacle> {
        let Alignment { source, target, .. } = self.alignment;
        let (block, own) = (source.module.block_of(old), source.atom(old));
        let twin = new.as_inst().filter(|&inst| {
            target.module.op(inst) == Op::Phi && self.alignment.target_block(block) == target.module.block_of(inst)
        });
        for (value, at) in self.entries(old) {
            let counterpart = twin.map_or(new, |twin| self.target_incoming(twin, at.block));
            let is_sibling = source.module.phis(block).any(|phi| value == phi.into());
            let common = self.link(&source.atom(value), counterpart, &at)?;
            let before = source.atom(value).previous().expr();
            let (edge, result) = (&at.position, target.atom(new).expr());
            match (twin, &common) {
                (None, _) if value == old.into() => {
                    self.script.chain(edge, Source, vec![own.expr(), before, common.expr()])
                }
                // Its ghost may get a new meaning on this very edge.
                (_, Atom::Register(Register { tag: Tag::Ghost, .. })) if is_sibling => return self.no_rule(old),
                (Some(_), _) => {
                    let below = vec![target.atom(counterpart).previous().expr(), result];
                    self.conclude(edge, &own, vec![before], &common.previous().expr(), below);
                }
                (None, _) => {
                    // The walk equates a register with its previous value only if some fact mentions it.
                    if let Atom::Register(register @ Register { tag: Tag::Physical, .. }) = &common {
                        let ty = Type::of(source.module, source.module.type_of(old));
                        let entry = || source.edge(None, source.module.entry(source.function));
                        let definition = value.as_inst().map_or_else(entry, |inst| source.position(inst));
                        self.script.carry(Fact::Defined(Source, ty, register.clone()), definition, edge);
                    }
                    self.conclude(edge, &own, vec![before], &common.expr(), vec![result]);
                }
            }
        }
        Ok(())
    }
}
