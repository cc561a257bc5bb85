//! Globals that stand for addresses of the source, and what constant segments hold.
//!
//! ```text
//! source    call @marker(i64 128)   →   %distance + 128
//! target    @table                  →   %distance + 128, if the interface places it there
//! ```
//!
//! The distance at which the file is loaded is unknown, so a target that has kept an address as a number is not proved.

use liftlab_certificate::{Assumption, Symbol, Table};
use liftlab_ir::{
    BinaryOp, CastOp, ConstData, Global, GlobalKind, Inst, IntPredicate, Map, Module, Op, OrderedMap, Type, Value,
    referenced_globals,
};

use super::bounds::undefined_unless;
use super::image::{Contents, Image, addresses};
use super::offsets::Offsets;
use super::side::{Side, are_empty, cast, is_bare_access, is_unadorned};
use super::{Condition, Indices, Terms, misfit};
use crate::symbolic::{Result, refuse};

/// A constant may hold the address of another. No compiler's chain of such loads is longer.
const MAX_CHAIN: usize = 8;
/// The parts of a symbol are sections, of which a file has some dozens.
const MAX_PARTS: usize = 256;

/// Makes a load from a table give its entry wherever its address is that of one.
pub(super) fn read_tables(sides: &mut [Side; 2], terms: &mut Terms, indices: Indices) -> Result<()> {
    let interface = terms.interface;
    let tables: Vec<&Table> = interface.tables.iter().filter(|table| table.function == terms.function).collect();
    if tables.is_empty() {
        return Ok(());
    }
    let image = Image::new(interface)?;
    for table in tables {
        let (source_load, target_load) = (load_named(&sides[0], &table.load), load_named(&sides[1], &table.load));
        let Some(load) = source_load else { return misfit(&table.load) };
        let Some(is_within) = read_table(&mut sides[0], terms, &image, table, load) else { return misfit(&table.load) };
        if indices == Indices::Assumed {
            let condition = Condition::WithinTable { load: sides[0].edit.show(load), entries: table.entries };
            terms.assume(&[Assumption::IndexStaysInTable], condition)?;
            let next = is_within.as_inst().and_then(|test| sides[0].edit.next_inst(test)).unwrap_or(load);
            undefined_unless(&mut sides[0].edit, next, is_within);
        }
        if let Some(load) = target_load {
            read_table(&mut sides[1], terms, &image, table, load);
        }
    }
    Ok(())
}

fn load_named(side: &Side, name: &str) -> Option<Inst> {
    let load = side.edit.find_local(side.function, name)?.as_inst()?;
    if matches!(side.edit.op(load), Op::Load(_)) && side.edit.is_simple_access(load) { Some(load) } else { None }
}

/// Gives whether the address is that of an entry.
fn read_table(side: &mut Side, terms: &mut Terms, image: &Image, table: &Table, load: Inst) -> Option<Value> {
    let (word, edit) = (side.word, &mut side.edit);
    let (bits, pointer, uses) = (edit.width_of(load)?, edit.operands(load)[0], edit.uses(load).collect::<Vec<_>>());
    let mut entries = Vec::new();
    for index in 0..table.entries {
        let address = table.address.checked_add(index * u64::from(bits / 8))?;
        entries.push((address, image.constant(edit, address, bits)?.0.number));
    }
    terms.rely_on(Condition::Constant(table.address..entries.last()?.0 + u64::from(bits / 8)));
    let (next, mut is_within) = (edit.next_inst(load)?, edit.bool(false));
    let build = &mut edit.before(next);
    let (actual, mut value) = (cast(build, CastOp::PtrToInt, pointer, word), Value::from(load));
    for (address, entry) in entries {
        let (is_it, entry) = (build.icmp_with(IntPredicate::Eq, actual, address as i64), build.edit.make_int(entry));
        value = build.select(is_it, entry, value);
        is_within = build.or(is_it, is_within);
    }
    uses.into_iter().for_each(|at| edit.set_use(at, value));
    Some(is_within)
}

pub(super) fn place(sides: &mut [Side; 2], terms: &mut Terms) -> Result<()> {
    let interface = terms.interface;
    let is_placing = terms.allows(&Assumption::AddressStaysInSymbol);
    for side in sides.iter_mut() {
        for call in side.body().into_iter().filter(|&inst| is_identity(&side.edit, inst)).collect::<Vec<_>>() {
            let (callee, mut value) = (side.edit.operands(call)[0], side.edit.operands(call)[1]);
            let is_marker = interface.address_marker.as_ref().is_none_or(|marker| *marker == side.edit.show(callee));
            if is_placing && is_marker && side.edit.type_of(value) == side.word {
                let distance = side.unknown("distance", side.word);
                value = side.edit.before(call).add(distance, value);
            }
            side.edit.replace(call, value);
        }
    }
    if !is_placing {
        return Ok(());
    }
    let image = Image::new(interface)?;
    let symbols: Map<String, &Symbol> = interface.symbols.iter().map(|it| (it.name.clone(), it)).collect();
    compare_contents(&sides[1], terms, &image, &symbols)?;
    let mut placed = OrderedMap::default();
    for side in sides.iter_mut() {
        for (global, symbol) in replace_symbols(side, &symbols)? {
            if side.edit.has_body(global) {
                terms.callees.insert(symbol.name.clone());
            }
            placed.insert(symbol.name.clone(), (symbol.name.clone(), symbol.address, symbol.ranges()));
        }
        fold_constant_loads(side, terms, &image);
        if interface.address_marker.is_none() {
            let (distance, zero) = (side.unknown("distance", side.word), side.edit.zero(side.word));
            side.edit.replace_uses(distance, zero);
        }
    }
    if !placed.is_empty() {
        let (symbols, is_movable) = (placed.into_values().collect(), interface.address_marker.is_some());
        terms.rely_on(Condition::Placed { symbols, is_movable });
        terms.rely_on(Condition::PointersAreAddresses);
    }
    Ok(())
}

/// Whether a call is of a function that only returns its argument, and nothing about either promises more.
fn is_identity(module: &Module, inst: Inst) -> bool {
    let Some((call, callee)) = module.as_call(inst).and_then(|call| Some((call, call.function()?))) else {
        return false;
    };
    let (&[arg], true) = (module.args(callee), module.has_body(callee)) else { return false };
    let first = module.insts(module.entry(callee)).next().expect("a block ends in a terminator");
    module.op(first) == Op::Ret
        && module.operands(first) == [arg.into()]
        && module.global(callee).linkage.is_local()
        && call.site.convention == module.function(callee).convention
        && are_empty(module, &module.function(callee).attributes)
        && module.operands(inst).len() == 2
        && module.flags(inst).is_empty()
        && is_unadorned(module, inst)
}

/// Each variable that the target can reach must begin as the file has it, and one that can change must be the only
/// one for its bytes.
fn compare_contents(target: &Side, terms: &mut Terms, image: &Image, symbols: &Map<String, &Symbol>) -> Result<()> {
    let module = target.edit.module();
    let mut contents = Contents::new(module, symbols);
    let mut changing = Vec::new();
    for global in referenced_globals(module, &[target.function]) {
        let (data, name) = (module.global(global), module.show(global));
        let (Some(&symbol), GlobalKind::Variable { constant, initializer, .. }) = (symbols.get(&name), &data.kind)
        else {
            continue;
        };
        if symbol.parts.len() > MAX_PARTS {
            return misfit(&name);
        }
        let is_shared = data.qualifiers.iter().all(|&word| !module.text(word).starts_with("thread_local"));
        if !is_shared || module.types.alloc_size(data.ty) != symbol.size {
            return misfit(&name);
        }
        let is_movable = terms.interface.address_marker.is_some();
        if initializer.is_some_and(|initializer| !image.holds(&mut contents, symbol, initializer, is_movable)) {
            return refuse(format!("{name} is not known to begin with the bytes at {:#x}", symbol.address));
        }
        if !constant {
            changing.extend(symbol.ranges().into_iter().map(|range| (range, &symbol.name)));
            continue;
        }
        for (segment, _) in image.around(symbol) {
            if !segment.is_constant {
                return refuse(format!("{name} is constant, and the bytes at {:#x} are not", segment.address));
            }
            terms.rely_on(Condition::Constant(addresses(segment)));
        }
    }
    changing.sort_by_key(|(range, _)| range.start);
    match changing.windows(2).find(|pair| pair[1].0.start < pair[0].0.end) {
        Some(pair) => refuse(format!("{} shares bytes with {}", pair[0].1, pair[1].1)),
        None => Ok(()),
    }
}

/// The globals that are operands or parts of them, other than as callees.
fn used_globals(side: &Side) -> Vec<Global> {
    let module = side.edit.module();
    let operands = |inst| &module.operands(inst)[usize::from(module.as_call(inst).is_some())..];
    let mut pending: Vec<Value> = module.body(side.function).flat_map(operands).copied().collect();
    let mut found = liftlab_ir::OrderedSet::default();
    while let Some(value) = pending.pop() {
        found.extend(value.as_global());
        pending.extend(module.as_constant(value).into_iter().flat_map(ConstData::parts));
    }
    found.into_iter().rev().collect()
}

/// Gives the globals that are gone. One that is plainly accessed outside its bytes, or written though it is constant,
/// breaks the conditions on every such run, so a proof under them would say nothing.
fn replace_symbols<'a>(side: &mut Side, symbols: &Map<String, &'a Symbol>) -> Result<Vec<(Global, &'a Symbol)>> {
    let mut placed: Vec<(Global, &Symbol)> = Vec::new();
    let mut pointers: Map<Global, Value> = Map::default();
    let (start, body) = (side.start(), side.body());
    for global in used_globals(side) {
        let Some(&symbol) = symbols.get(&side.edit.show(global)) else { continue };
        let distance = side.unknown("distance", side.word);
        let build = &mut side.edit.before(start);
        let address = build.binary_with(BinaryOp::Add, distance, symbol.address as i64);
        pointers.insert(global, cast(build, CastOp::IntToPtr, address, Type::PTR));
        placed.push((global, symbol));
    }
    side.replace_globals(&body, start, &pointers);
    for &(global, symbol) in &placed {
        let data = side.edit.global(global);
        let root = pointers[&global].as_inst().filter(|_| data.initializer().is_some());
        for access in root.map_or(Vec::new(), |root| Offsets::from(side, root).accesses(side)) {
            let writes_constant =
                data.constant_contents().is_some() && !matches!(side.edit.op(access.inst), Op::Load(_));
            let [start, end] = [access.start, access.end].map(|offset| symbol.address.wrapping_add_signed(offset));
            let is_own = |address| symbol.ranges().iter().any(|range| range.contains(&address));
            if !is_own(start) || !is_own(end.wrapping_sub(1)) || writes_constant {
                refuse(format!("`{}` is no valid access to {}", side.edit.show_inst(access.inst), symbol.name))?;
            }
        }
    }
    Ok(placed)
}

fn fold_constant_loads(side: &mut Side, terms: &mut Terms, image: &Image) {
    let distance = side.unknown("distance", side.word);
    let mask = u64::MAX >> (64 - side.edit.layout().pointer_bits(0).min(64));
    for _ in 0..MAX_CHAIN {
        let mut has_folded = false;
        let root = distance.as_inst().expect("an unknown is an instruction");
        for access in Offsets::from(side, root).accesses(side) {
            let (edit, load) = (&mut side.edit, access.inst);
            let Some(bits) = edit.width_of(load).filter(|_| is_bare_access(edit, load)) else { continue };
            let Some((found, segment)) = image.constant(edit, access.start as u64 & mask, bits) else { continue };
            let number = edit.make_int(found.number);
            let value = if found.is_address { edit.before(load).add(distance, number) } else { number };
            edit.replace(load, value);
            terms.rely_on(Condition::Constant(segment));
            has_folded = true;
        }
        if !has_folded {
            break;
        }
    }
}
