//! Applying a rule of a hint to what the walk knows. A rule whose premises fail does nothing.

use liftlab_ir::{BinaryOp, CastOp, GlobalKind, Int, IntPredicate, Module, meaning};

use super::State;
use crate::rules::matching::Knowledge;
use crate::rules::pattern::PEEPHOLES;
use crate::syntax::Scope::{Source, Target};
use crate::syntax::{Atom, Code, Constant, Expr, Fact, Operation, Register, Rule, Scope, Tag, Type};

/// The rule is not one of the walk's.
pub(crate) struct UnknownRule;

pub(crate) fn apply(rule: &Rule, state: &mut State, module: &Module) -> Result<(), UnknownRule> {
    let (name, scope) = rule.name.strip_suffix("Tgt").map_or((&*rule.name, Source), |name| (name, Target));
    let mut inference = Inference { rule, scope, state };
    // Each gives `None` if a premise fails, which shows in what is then missing.
    _ = match (name, scope) {
        ("Transitivity", _) => inference.transitivity(),
        ("TransitivityPointerLhs", Source) => inference.transitivity_of_pointer(true),
        ("TransitivityPointerRhs", Source) => inference.transitivity_of_pointer(false),
        ("Substitute", _) => inference.substitute(false),
        ("SubstituteRev", Source) => inference.substitute(true),
        ("IntroGhost", Source) => inference.introduce_ghost(),
        ("IntroGhostSrc", Source) => inference.introduce_source_ghost(),
        ("IntroEq", _) => rule.expr("x").map(|same| inference.conclude(same.clone(), same)),
        ("LessthanUndef", _) => inference.below_undef(),
        ("BopCommutative" | "IcmpSwapOperands", _) => inference.swap(false),
        ("BopCommutativeRev" | "IcmpSwapOperandsRev", _) => inference.swap(true),
        ("IcmpInverse", _) => inference.invert(false),
        ("IcmpInverseRhs", _) => inference.invert(true),
        ("IcmpEqSame", _) => inference.equal_operands(IntPredicate::Eq, true),
        ("IcmpNeqSame", _) => inference.equal_operands(IntPredicate::Ne, false),
        ("AndTrueBool", _) => inference.both_operands(BinaryOp::And, Some(Type::Int(1))),
        ("OrFalse", _) => inference.both_operands(BinaryOp::Or, rule.ty("sz")),
        // Its premise is a contradiction, which the walk takes as False wherever it stands.
        ("ImpliesFalse", Source) => None,
        ("Gepzero", Source) => inference.gep_of_zeros(),
        ("GepInboundsRemove", Source) => inference.drop_inbounds(),
        ("DiffblockUnique", Source) => inference.apart_from_unique(),
        ("DiffblockGlobalGlobal", Source) => inference.globals_apart(module),
        ("NegVal", Source) => inference.negate_constant(),
        ("fold-constants", Source) => inference.rewrite(folded),
        ("swap-operands", Source) => inference.rewrite(|operation| Some(operation.swapped()?.expr())),
        (_, Source) if PEEPHOLES.iter().any(|peephole| peephole.name == name) => inference.peephole(),
        _ => return Err(UnknownRule),
    };
    Ok(())
}

/// The value of an operation on constants.
pub(crate) fn folded(operation: &Operation) -> Option<Expr> {
    if matches!(operation.code, Code::Gep { .. }) && operation.expr().registers().next().is_none() {
        return Some(Atom::Constant(Constant::Operation(operation.clone().into())).expr());
    }
    let mut values = Vec::new();
    for (ty, atom) in &operation.operands {
        values.push(atom.as_int().filter(|value| *ty == Type::Int(value.width()))?);
    }
    let value = match (&operation.code, &values[..], &operation.result) {
        (&Code::Binary(op), [a, b], _) => meaning::binary(op, operation.flags, a, b).ok()?,
        (&Code::ICmp(predicate), [a, b], _) => Int::from_bool(meaning::icmp(predicate, operation.flags, a, b).ok()?),
        (Code::Cast(CastOp::ZExt | CastOp::Trunc), [a], &Type::Int(width)) => a.resize(width),
        (Code::Cast(CastOp::SExt), [a], &Type::Int(width)) => a.resize_signed(width),
        _ => return None,
    };
    Some(Atom::int(value).expr())
}

/// `sub 0, value`.
pub(crate) fn negation(value: &Int) -> Operation {
    let zero = Atom::int(Int::zero(value.width()));
    Operation::of_two(Code::Binary(BinaryOp::Sub), Type::Int(value.width()), zero, Atom::int(value.clone()))
}

/// The base of a `getelementptr` whose indices are all zero.
pub(crate) fn base_of_zeros(gep: &Operation) -> Option<&Atom> {
    let are_zeros = gep.operands[1..].iter().all(|(_, index)| index.as_int().is_some_and(Int::is_zero));
    let is_scalar = gep.result == Type::Pointer && gep.operands[0].0 == Type::Pointer;
    if matches!(gep.code, Code::Gep { .. }) && are_zeros && is_scalar { Some(gep.operand(0)) } else { None }
}

pub(crate) fn without_inbounds(gep: &Operation) -> Option<Operation> {
    let Code::Gep { element, .. } = &gep.code else { return None };
    Some(Operation { code: Code::Gep { element: element.clone(), in_bounds: false }, ..gep.clone() })
}

fn require(premise: bool) -> Option<()> {
    if premise { Some(()) } else { None }
}

fn boolean(value: bool) -> Expr {
    Atom::int(Int::from_bool(value)).expr()
}

struct Inference<'r, 's, 'f> {
    rule: &'r Rule,
    scope: Scope,
    state: &'s mut State<'f>,
}

impl Inference<'_, '_, '_> {
    fn premise(&mut self, a: &Expr, b: &Expr) -> Option<()> {
        require(self.state.relies_on(self.scope, a, b))
    }

    fn conclude(&mut self, a: Expr, b: Expr) {
        self.state.add(Fact::Lessdef(self.scope, a, b));
    }

    fn transitivity(&mut self) -> Option<()> {
        let first = self.rule.expr("e1")?;
        let middle = self.rule.expr("e2")?;
        let last = self.rule.expr("e3")?;
        self.premise(&first, &middle)?;
        self.premise(&middle, &last)?;
        self.conclude(first, last);
        Some(())
    }

    /// `p ≥ q` gives `load p ≥ load q`, which is joined to a fact on its right or on its left.
    fn transitivity_of_pointer(&mut self, is_left: bool) -> Option<()> {
        let load = |key: &str| Some(Operation::load(self.rule.ty("typ")?, self.rule.atom(key)?).expr());
        let (at_p, at_q) = (load("p")?, load("q")?);
        let value = self.rule.expr("v")?;
        self.premise(&self.rule.atom("p")?.expr(), &self.rule.atom("q")?.expr())?;
        if is_left {
            self.premise(&at_q, &value)?;
            self.conclude(at_p, value);
        } else {
            self.premise(&value, &at_p)?;
            self.conclude(value, at_q);
        }
        Some(())
    }

    fn substitute(&mut self, is_reversed: bool) -> Option<()> {
        let register = Atom::Register(self.rule.register("x")?);
        let value = self.rule.atom("y")?;
        let before = self.rule.expr("e")?;
        let after = before.replacing(&register, &value);
        if is_reversed {
            self.premise(&value.expr(), &register.expr())?;
            self.conclude(after, before);
        } else {
            self.premise(&register.expr(), &value.expr())?;
            self.conclude(before, after);
        }
        Some(())
    }

    /// The ghost of the rule, once all that was known of it is forgotten. Its new meaning may not mention it.
    fn fresh_ghost(&mut self, meaning: &Expr) -> Option<Expr> {
        let ghost = Register { tag: Tag::Ghost, name: self.rule.register("g")?.name };
        require(meaning.registers().all(|register| *register != ghost))?;
        self.state.retain(|fact| !fact.mentions(|register| *register == ghost));
        self.state.share(&ghost);
        Some(Atom::Register(ghost).expr())
    }

    /// On each side, the ghost takes the value that a shared expression has there.
    fn introduce_ghost(&mut self) -> Option<()> {
        let shared = self.rule.expr("x")?;
        require(self.state.is_shared(&shared))?;
        let ghost = self.fresh_ghost(&shared)?;
        self.state.add(Fact::Lessdef(Source, shared.clone(), ghost.clone()));
        self.state.add(Fact::Lessdef(Target, ghost, shared));
        Some(())
    }

    /// On both sides, the ghost takes the value that an expression has in the source. That must be an integer, since
    /// the target may have no counterpart of a pointer.
    fn introduce_source_ghost(&mut self) -> Option<()> {
        let meaning = self.rule.expr("x")?;
        let operation = meaning.as_operation()?;
        require(
            matches!(operation.result, Type::Int(_)) && operation.code != Code::Load && !operation.makes_a_choice(),
        )?;
        let ghost = self.fresh_ghost(&meaning)?;
        self.state.add_equal(Source, ghost, meaning);
        Some(())
    }

    /// Only for a number: anything else may be poison, or may point into an allocation.
    fn below_undef(&mut self) -> Option<()> {
        let value = self.rule.atom("v")?;
        let ty = self.rule.ty("ty")?;
        require(ty == Type::Int(value.as_int()?.width()))?;
        self.conclude(Atom::Constant(Constant::Undef(ty)).expr(), value.expr());
        Some(())
    }

    /// The rule's `bop` or `predicate`, on its `x` and `y`.
    fn operation(&self) -> Option<Operation> {
        let (code, ty) = match self.rule.keyword("bop", "Bop") {
            Some(keyword) => (Code::Binary(BinaryOp::from_keyword(&keyword)?), self.rule.ty("sz")?),
            None => {
                (Code::ICmp(IntPredicate::from_keyword(&self.rule.keyword("predicate", "Cond")?)?), self.rule.ty("ty")?)
            }
        };
        Some(Operation::of_two(code, ty, self.rule.atom("x")?, self.rule.atom("y")?))
    }

    /// The operation keeps the flags that it has in the fact.
    fn swap(&mut self, is_on_the_left: bool) -> Option<()> {
        let (named, other) = (self.operation()?, self.rule.expr("e")?);
        for (a, b) in self.state.lessdefs(self.scope) {
            let (operation, rest) = if is_on_the_left { (&a, &b) } else { (&b, &a) };
            if let Some(operation) = operation.as_operation().filter(|found| found.weakens_to(&named))
                && *rest == other
            {
                let swapped = operation.swapped()?.expr();
                if is_on_the_left { self.conclude(swapped, b) } else { self.conclude(a, swapped) }
            }
        }
        Some(())
    }

    fn invert(&mut self, is_on_the_right: bool) -> Option<()> {
        let comparison = self.operation()?;
        let Code::ICmp(predicate) = comparison.code else { return None };
        let outcome = self.rule.atom("boolean")?.as_int().filter(|value| value.width() == 1)?.is_one();
        let opposite = Operation { code: Code::ICmp(predicate.negated()), ..comparison.clone() }.expr();
        if is_on_the_right {
            self.premise(&boolean(outcome), &comparison.expr())?;
            self.state.add_equal(self.scope, opposite, boolean(!outcome));
        } else {
            self.premise(&comparison.expr(), &boolean(outcome))?;
            self.conclude(opposite, boolean(!outcome));
        }
        Some(())
    }

    /// Only of integers: two pointers that compare equal may reach different allocations.
    fn equal_operands(&mut self, predicate: IntPredicate, outcome: bool) -> Option<()> {
        let ty = self.rule.ty("ty").filter(|ty| matches!(ty, Type::Int(_)))?;
        let (x, y) = (self.rule.atom("x")?, self.rule.atom("y")?);
        self.premise(&boolean(outcome), &Operation::of_two(Code::ICmp(predicate), ty, x.clone(), y.clone()).expr())?;
        self.state.add_equal(self.scope, x.expr(), y.expr());
        Some(())
    }

    /// An `and` that has all bits, or an `or` that has none, says the same of its operands.
    fn both_operands(&mut self, op: BinaryOp, ty: Option<Type>) -> Option<()> {
        let Some(Type::Int(width)) = ty else { return None };
        let value = Atom::int(if op == BinaryOp::And { Int::all_ones(width) } else { Int::zero(width) }).expr();
        let (x, y) = (self.rule.atom("x")?, self.rule.atom("y")?);
        self.premise(&value, &Operation::of_two(Code::Binary(op), Type::Int(width), x.clone(), y.clone()).expr())?;
        self.state.add_equal(self.scope, x.expr(), value.clone());
        self.state.add_equal(self.scope, y.expr(), value);
        Some(())
    }

    /// Crellvm has the other direction too, which is false if the base is no pointer.
    fn gep_of_zeros(&mut self) -> Option<()> {
        let (gep, base) = (self.rule.expr("gepinst")?, self.rule.atom("vprime")?);
        require(*base_of_zeros(gep.as_operation()?)? == base)?;
        self.conclude(gep, base.expr());
        Some(())
    }

    fn drop_inbounds(&mut self) -> Option<()> {
        let gep = self.rule.expr("gepinst")?;
        let plain = without_inbounds(gep.as_operation()?)?;
        self.conclude(gep, plain.expr());
        Some(())
    }

    fn apart_from_unique(&mut self) -> Option<()> {
        let (x, y) = (self.rule.atom("x")?, self.rule.atom("y")?);
        require(self.state.are_apart(Source, &x, &y))?;
        self.state.add(Fact::Diffblock(Source, x, y));
        Some(())
    }

    /// Only of variables: an alias is another name for something.
    fn globals_apart(&mut self, module: &Module) -> Option<()> {
        let variable = |atom: &Atom| {
            let Atom::Constant(Constant::Global(name, _)) = atom else { return None };
            module.find_global(name).filter(|&global| matches!(module.global(global).kind, GlobalKind::Variable { .. }))
        };
        let (x, y) = (self.rule.atom("gx")?, self.rule.atom("gy")?);
        require(variable(&x)? != variable(&y)?)?;
        for scope in Scope::BOTH {
            self.state.add(Fact::Diffblock(scope, x.clone(), y.clone()));
        }
        Some(())
    }

    fn negate_constant(&mut self) -> Option<()> {
        let (constant, opposite) = (self.rule.atom("c1")?, self.rule.atom("c2")?);
        require(*constant.as_int()? == opposite.as_int()?.neg())?;
        let difference = negation(opposite.as_int()?).expr();
        self.state.add(Fact::Lessdef(Source, constant.expr(), difference.clone()));
        self.state.add(Fact::Lessdef(Target, difference, constant.expr()));
        Some(())
    }

    /// From each `z ≥ operation`, concludes `z ≥` what that becomes.
    fn rewrite(&mut self, change: fn(&Operation) -> Option<Expr>) -> Option<()> {
        let root = self.rule.atom("z")?;
        for result in self.refinements(&root).iter().filter_map(change) {
            self.conclude(root.expr(), result);
        }
        Some(())
    }

    /// The rule's fields must be those of the match. Its premises are looked up, and not taken from them.
    fn peephole(&mut self) -> Option<()> {
        let rule = self.rule;
        for peephole in PEEPHOLES.iter().filter(|peephole| peephole.name == &*rule.name) {
            let root = rule.atom(peephole.root())?;
            for operation in self.refinements(&root) {
                for (result, found) in peephole.apply(&root, &operation, self) {
                    let Some(instance) = peephole.instance(&found) else { continue };
                    let is_meant = instance.fields.iter().all(|(key, field)| rule.field(key) == Some(field));
                    if is_meant && !self.state.relies_on(Source, &root.expr(), &result) {
                        self.conclude(root.expr(), result);
                    }
                }
            }
        }
        Some(())
    }
}

impl Knowledge for Inference<'_, '_, '_> {
    fn refinements(&mut self, atom: &Atom) -> Vec<Operation> {
        self.state.refinements(Source, &atom.expr()).iter().filter_map(Expr::as_operation).cloned().collect()
    }

    fn definition(&mut self, atom: &Atom) -> Option<Operation> {
        let candidates = self.refinements(atom);
        candidates.into_iter().find(|operation| self.state.relies_on(Source, &operation.expr(), &atom.expr()))
    }

    fn stand_in(&mut self, label: &str, operation: &Operation) -> Option<Atom> {
        let register = self.rule.atom(label)?;
        self.premise(&operation.expr(), &register.expr())?;
        Some(register)
    }
}
