//! Makes the phis of the two sides correspond one to one, and guesses which do.
//!
//! A phi that is wider than its partner is split in two. The low part then has a partner, and the high part is an
//! extension of that or is of no account. A wrong guess only makes the proof fail.

use liftlab_certificate::{Certificate, Fact, Interface, Term, name_of};
use liftlab_ir::{
    BinaryOp, Block, Builder, CastOp, Inst, Int, IntPredicate, Map, Module, Op, OrderedSet, Position, Type, Value,
};

use super::side::{Side, concat, from_bits, slice, to_bits};
use super::vectors::{self, HALF};

/// A guess looks no further than this from a phi.
const MAX_WEB: usize = 64;
/// What follows a vector register's name in that of its upper half.
const HIGH: &str = ".high";

pub(super) fn align(sides: &mut [Side; 2], interface: &Interface) -> Certificate {
    sides.iter_mut().for_each(Side::sweep);
    let [source, target] = sides;
    let mut guesses: Vec<(Inst, Term)> = Vec::new();
    let mut anywhere = Vec::new();
    name_the_rest(source, "old");
    name_the_rest(target, "new");
    split_shifts(source, target);
    for old_block in source.edit.blocks(source.function).collect::<Vec<_>>() {
        let namesake = target.edit.find_local(target.function, &name_of(&source.edit, old_block));
        let Some(Value::Block(new_block)) = namesake else { continue };
        match_vectors([source, target], [old_block, new_block], &mut anywhere);
        for old in source.edit.phis(old_block).collect::<Vec<_>>() {
            let partners = partners(&source.edit, old, &target.edit, new_block);
            guesses.extend(relate(source, old, &target.edit, &partners, interface, &mut anywhere));
        }
        // A step may rename a load, but keeps them in order.
        let loads = |module: &Module, block| Vec::from_iter(module.insts(block).filter(|&it| is_load(module, it)));
        let (olds, news) = (loads(&source.edit, old_block), loads(&target.edit, new_block));
        if olds.len() == news.len() {
            guesses.extend(olds.into_iter().zip(news).map(|(old, new)| (old, Term::target(&target.edit, new))));
        }
    }
    name_the_rest(source, "old");
    name_the_rest(target, "new");
    guesses.extend(operands_of_floats(source, target));
    let replaced = guesses.into_iter().map(|(old, new)| (name_of(&source.edit, old), new)).collect();
    Certificate { replaced, anywhere, ..Certificate::default() }
}

fn is_load(module: &Module, inst: Inst) -> bool {
    matches!(module.op(inst), Op::Load(_))
}

/// Values that were added would otherwise have numbers, and so namesakes by chance.
fn name_the_rest(side: &mut Side, stem: &str) {
    for inst in side.body() {
        if side.edit.type_of(inst) != Type::VOID && side.edit.name_text(inst).is_empty() {
            side.edit.set_name(inst, stem);
        }
    }
}

/// The variable that a phi is named after: `rax` for `%rax.reg.2`, and for one of the global `@_rax`.
fn stem(module: &Module, phi: Inst) -> &str {
    let name = module.name_text(phi).trim_start_matches('_');
    let end = name.find('.').unwrap_or(name.len());
    &name[..if name[end..].starts_with(HIGH) { end + HIGH.len() } else { end }]
}

/// The phi's namesake, or else the phis of the block that are named after the same variable.
fn partners(source: &Module, old: Inst, target: &Module, block: Block) -> Vec<Inst> {
    match target.phis(block).find(|&new| target.name_text(new) == source.name_text(old)) {
        Some(namesake) => vec![namesake],
        None => target.phis(block).filter(|&new| stem(target, new) == stem(source, old)).collect(),
    }
}

fn width(module: &Module, phi: Inst) -> Option<u64> {
    module.types.bit_size(module.type_of(phi))
}

/// The target may keep a vector register in another form than the source. It is given the source's, which is never less
/// poison than its own.
fn match_vectors([source, target]: [&mut Side; 2], [old_block, new_block]: [Block; 2], facts: &mut Vec<Fact>) {
    for new in target.edit.phis(new_block).collect::<Vec<_>>() {
        let (ty, name) = (target.edit.type_of(new), target.edit.name_text(new).to_owned());
        if !vectors::is_whole(&target.edit, ty) {
            continue;
        }
        let olds = partners(&target.edit, new, &source.edit, old_block);
        match olds.into_iter().find(|&old| width(&source.edit, old) == width(&target.edit, new)) {
            Some(old) if source.edit.width_of(old).is_none() || target.edit.types.is_int(ty) => {}
            Some(_) => {
                let cut = |build: &mut Builder, value| [to_bits(build, value).expect("it has bits")];
                _ = replace(target, new, [2 * HALF], cut, |build, [bits]| from_bits(build, bits, ty));
            }
            None => {
                let join = |build: &mut Builder, halves| vectors::join(build, halves, ty);
                let Some([_, high]) = replace(target, new, [HALF; 2], vectors::halves, join) else { continue };
                let (register, rest) = name.split_once('.').unwrap_or((&name, ""));
                target.edit.set_name(high, &format!("{register}{HIGH}.{rest}"));
                // One half may be poison at a cut without the other, unless neither ever is.
                for half in target.edit.phis(new_block).filter(|&it| it == high || target.edit.name_text(it) == name) {
                    let half = Term::target(&target.edit, half);
                    facts.push(Fact::Holds(half.clone().compare(IntPredicate::Eq, half)));
                }
            }
        }
    }
}

/// A NaN is a choice, and the source follows the target's only if their operands are the very same terms.
fn operands_of_floats(source: &Side, target: &Side) -> Vec<(Inst, Term)> {
    let (old, new, mut guesses) = (source.edit.module(), target.edit.module(), Vec::new());
    let namesake = |inst: Inst| new.find_local(target.function, old.name_text(inst)).and_then(Value::as_inst);
    for inst in source.body().into_iter().filter(|&inst| old.name(inst).is_some() && old.op(inst) != Op::Phi) {
        let Some(partner) = namesake(inst).filter(|&partner| new.op(partner) == old.op(inst)) else { continue };
        for (own, &theirs) in old.operands(inst).iter().zip(new.operands(partner)) {
            let own = own.as_inst().filter(|&own| old.types.is_float(old.type_of(own)) && namesake(own).is_none());
            guesses.extend(own.map(|own| (own, Term::target(new, theirs))));
        }
    }
    guesses
}

/// Guesses at what stands for a phi of the source, or for its parts.
fn relate(
    source: &mut Side,
    old: Inst,
    target: &Module,
    partners: &[Inst],
    interface: &Interface,
    facts: &mut Vec<Fact>,
) -> Vec<(Inst, Term)> {
    let narrow = match (partners, source.edit.width_of(old)) {
        (&[only], Some(wide)) => width(target, only).filter(|&narrow| narrow < wide.into()),
        _ => None,
    };
    let inputs = inputs(&source.edit, old);
    let Some([low, high]) = narrow.and_then(|narrow| split(source, old, narrow as u32)) else {
        // One that the target lacks may have only one value, but for an edge that is never taken.
        let numbers = source.edit.incoming(old).filter_map(|(value, _)| source.edit.as_int(value));
        let number = numbers.map(Term::int).next().filter(|_| partners.is_empty());
        return partners.iter().map(|&new| Term::target(target, new)).chain(number).map(|new| (old, new)).collect();
    };
    let partner = Term::target(target, partners[0]);
    let [high_bits, low_bits] = [high, low].map(|part| source.edit.width_of(part).expect("the parts are integers"));
    let sign = partner.clone().binary(BinaryOp::LShr, Term::Int(Int::new(low_bits, u64::from(low_bits) - 1)));
    let mut fillings = vec![Term::Int(Int::zero(high_bits)), sign.cast(CastOp::Trunc, 1).cast(CastOp::SExt, high_bits)];
    if inputs.iter().any(|op| matches!(op, Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl))) {
        fillings.clear();
    } else if inputs.contains(&Op::Cast(CastOp::SExt)) {
        fillings.reverse();
    } else if interface.single_upper_half != 0 && high_bits == 32 {
        fillings.push(Term::Int(Int::new(32, interface.single_upper_half.into())));
    }
    if !fillings.is_empty() && inputs.contains(&Op::Cast(CastOp::ZExt)) == inputs.contains(&Op::Cast(CastOp::SExt)) {
        // Nothing shows which extension it is, so the target may take it for either.
        facts.push(Fact::HoldsUnlessPoison(partner.clone().compare(IntPredicate::Sge, Term::Int(Int::zero(low_bits)))));
    }
    fillings.into_iter().map(|filling| (high, filling)).chain([(low, partner)]).collect()
}

/// The operations whose results reach a phi through merges and logic.
fn inputs(module: &Module, phi: Inst) -> Vec<Op> {
    let (mut web, mut next, mut found) = (OrderedSet::from_iter([phi]), 0, Vec::new());
    while let Some(&inst) = web.get_index(next).filter(|_| next < MAX_WEB) {
        next += 1;
        match module.op(inst) {
            Op::Phi | Op::Select | Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) => {
                web.extend(module.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            }
            op => found.push(op),
        }
    }
    found
}

/// The solver sees at once that the low bits of a sum or a product are those of a narrower one, but not so of a shift
/// to the right. So its low bits get its name, and are proved to be the target's in a small question of their own.
fn split_shifts(source: &mut Side, target: &Side) {
    for shift in source.body() {
        let edit = &mut source.edit;
        let (Op::Binary(BinaryOp::LShr | BinaryOp::AShr), Some(wide)) = (edit.op(shift), edit.width_of(shift)) else {
            continue;
        };
        let (name, uses) = (edit.name_text(shift).to_owned(), edit.uses(shift).collect::<Vec<_>>());
        let namesake = target.edit.find_local(target.function, &name_of(edit, shift)).and_then(Value::as_inst);
        let Some(narrow) = namesake.and_then(|it| target.edit.width_of(it)).filter(|&it| it < wide) else { continue };
        edit.set_name(shift, &format!("all of {name}"));
        let after = Position::after(edit, shift);
        let build = &mut edit.at(after);
        let (high, low) = (slice(build, shift.into(), narrow, wide - narrow), slice(build, shift.into(), 0, narrow));
        let joined = concat(build, high, low);
        edit.set_name(low, &name);
        uses.into_iter().for_each(|at| edit.set_use(at, joined));
    }
}

/// Puts a low and a high phi in the place of one of an integer.
fn split(side: &mut Side, phi: Inst, low_bits: u32) -> Option<[Inst; 2]> {
    let high_bits = side.edit.width_of(phi)? - low_bits;
    let cut = |build: &mut Builder, whole| [slice(build, whole, 0, low_bits), slice(build, whole, low_bits, high_bits)];
    replace(side, phi, [low_bits, high_bits], cut, |build, [low, high]| concat(build, high, low))
}

/// Puts phis of integers with these widths in the place of one. The first takes its name.
fn replace<const N: usize>(
    side: &mut Side,
    phi: Inst,
    widths: [u32; N],
    cut: impl Fn(&mut Builder, Value) -> [Value; N],
    join: impl FnOnce(&mut Builder, [Value; N]) -> Value,
) -> Option<[Inst; N]> {
    let edit = &mut side.edit;
    if !edit.flags(phi).is_empty() || !edit.attachments(phi).is_empty() {
        return None;
    }
    let name = edit.name_text(phi).to_owned();
    let phis = widths.map(|bits| {
        let ty = edit.int_type(bits);
        edit.before(phi).named(format!("rest of {name}")).phi(ty, &[])
    });
    let mut parts_from = Map::default();
    for (value, from) in edit.incoming(phi).collect::<Vec<_>>() {
        let end = edit.terminator(from);
        let parts = *parts_from.entry(from).or_insert_with(|| cut(&mut edit.before(end), value));
        phis.iter().zip(parts).for_each(|(&phi, part)| edit.add_incoming(phi, part, from));
    }
    let after = Position::after_phis(edit, edit.block_of(phi));
    let joined = join(&mut edit.at(after), phis.map(Value::Inst));
    edit.replace(phi, joined);
    edit.set_name(phis[0], &name);
    Some(phis)
}
