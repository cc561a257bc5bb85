//! The mapper against plain memory, in both byte orders.

use liftlab_cpu_state::{Field, StateMap, Unmapped, field_at, offset_from};
use liftlab_exec::{Datum, Machine, NoHost};
use liftlab_ir::{Editor, Global, Type, Value, print, read, verify};

/// Offsets: 0 `i8`, 4 `i32`, 8 and 24 `{ i16, i64 }`, 40 three `i8`, 48 `i128`, 64 `ptr`.
const STATE: &str = "{ i8, i32, [2 x { i16, i64 }], [3 x i8], i128, ptr }";
const MAPPED: usize = 64;
const LAYOUTS: [&str; 2] = ["e-i64:64-i128:128", "E-i64:64-i128:128"];

fn editor(layout: &str, rest: &str) -> (Editor, Type) {
    let text = format!("target datalayout = \"{layout}\"\n@cpu = external global {STATE}\n{rest}");
    let edit = Editor::new(read(&text).unwrap().module);
    let state = edit.global(edit.find_global("cpu").unwrap()).ty;
    (edit, state)
}

fn is_padding(offset: usize) -> bool {
    [1..4, 10..16, 26..32, 43..48].iter().any(|range| range.contains(&offset))
}

fn number(bytes: &[u8], big_endian: bool) -> u64 {
    let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
    if big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) }
}

/// Makes a random edit to both the mapped state and its bytes.
fn mutate(random: &mut fastrand::Rng, map: &mut StateMap, build: &mut liftlab_ir::Builder, bytes: &mut [u8]) {
    let kind = random.u8(..3);
    let size = random.usize(1..=if kind == 0 { 8 } else { 30 });
    let (to, from) = (random.usize(..=MAPPED - size), random.usize(..=MAPPED - size));
    match kind {
        0 => {
            random.fill(&mut bytes[to..to + size]);
            let (ty, big_endian) = (build.edit.int_type(8 * size as u32), build.edit.layout().is_big_endian());
            let value = build.edit.int(ty, number(&bytes[to..to + size], big_endian) as i64);
            map.store(build, to as i64, value).unwrap();
        }
        1 => {
            bytes.copy_within(from..from + size, to);
            map.copy(build, to as i64, from as i64, size as u64).unwrap();
        }
        _ => {
            bytes[to..to + size].fill(random.u8(..));
            let byte = build.edit.int(Type::I8, bytes[to].into());
            map.fill(build, to as i64, byte, size as u64).unwrap();
        }
    }
    (0..MAPPED).filter(|&offset| is_padding(offset)).for_each(|offset| bytes[offset] = 0);
}

fn function(edit: &mut Editor, result: Type, params: &[Type]) -> (Global, liftlab_ir::Block) {
    let signature = edit.function_type(result, params);
    let function = edit.add_function("f", signature, &[]);
    (function, edit.add_block(function, None, "entry"))
}

#[test]
fn accesses_behave_like_memory() {
    for (seed, layout) in (0..400).zip(LAYOUTS.into_iter().cycle()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut bytes: Vec<u8> = (0..MAPPED).map(|at| if is_padding(at) { 0 } else { random.u8(..) }).collect();
        let (mut edit, state) = editor(layout, "");
        let mut map = StateMap::new(state).with_image(bytes.clone());
        let (f, entry) = function(&mut edit, Type::I64, &[]);
        let mut build = edit.at_end(entry);
        (0..6).for_each(|_| mutate(&mut random, &mut map, &mut build, &mut bytes));
        let size = random.usize(1..=8);
        let at = random.usize(..=MAPPED - size);
        let value = map.load(&mut build, at as i64, size as u64).unwrap();
        let value = build.resize(value, Type::I64, false);
        build.ret(Some(value));

        assert!(verify(&edit).is_ok());
        let expected = Datum::int(64, number(&bytes[at..at + size], layout.starts_with('E')));
        assert_eq!(Machine::new(&edit).unwrap().call(f, &[], &mut NoHost).unwrap(), expected, "seed {seed}");
    }
}

#[test]
fn a_round_trip_through_memory_keeps_the_bytes() {
    for (layout, expected) in LAYOUTS.into_iter().zip([0x1413_1211, 0x1112_1314]) {
        let (mut edit, state) = editor(layout, "");
        let mut map = StateMap::new(state).with_image((0..64).collect());
        let (f, entry) = function(&mut edit, Type::I32, &[]);
        let mut build = edit.at_end(entry);
        let buffer = build.alloca(Type::I64, liftlab_ir::Align::ONE).into();
        map.copy_out(&mut build, buffer, 17, 4).unwrap();
        map.copy_in(&mut build, 4, buffer, 4).unwrap();
        let value = map.load(&mut build, 4, 4).unwrap();
        build.ret(Some(value));
        assert_eq!(Machine::new(&edit).unwrap().call(f, &[], &mut NoHost).unwrap(), Datum::int(32, expected));
    }
}

#[test]
fn offsets_resolve_to_integer_fields_only() {
    let (edit, state) = editor(LAYOUTS[0], "");
    let at = |offset| field_at(&edit.types, state, offset);
    assert_eq!(at(35), Ok(Some(Field { offset: 32, size: 8 })));
    assert_eq!(at(27), Ok(None));
    assert_eq!(at(66), Err(Unmapped::NoInteger(64)));
    assert_eq!(at(80), Err(Unmapped::Outside(80)));
    assert_eq!(at(-1), Err(Unmapped::Outside(-1)));
}

#[test]
fn variables_are_named_ordered_and_settable() {
    let (mut edit, state) = editor(LAYOUTS[1], "");
    let mut map = StateMap::new(state).with_names([(4, "pc".to_owned())]).with_image(vec![9, 0, 0, 0, 0, 0, 1, 2]);
    let (f, entry) = function(&mut edit, Type::I32, &[Type::I32]);
    for offset in [48, 24, 4] {
        map.load(&mut edit.at_end(entry), offset, 1).unwrap();
    }
    let set_register = map.define_set_register(&mut edit);
    let arguments = [Value::from(edit.args(f)[0]), edit.int(Type::I64, 0x1_0000_0007)];
    let mut build = edit.at_end(entry);
    build.call(set_register, &arguments);
    let pc = map.load(&mut build, 4, 4).unwrap();
    build.ret(Some(pc));

    let text = print(&edit);
    let variables: Vec<&str> = text.lines().filter(|line| line.starts_with("@_")).collect();
    let expected = ["@_pc = internal global i32 258", "@_state_0x18 = internal global i16 0"];
    assert_eq!(variables, [expected[0], expected[1], "@_state_0x30 = internal global i128 0"]);
    let run = |offset| Machine::new(&edit).unwrap().call(f, &[Datum::int(32, offset)], &mut NoHost).ok();
    assert_eq!([run(4), run(24), run(48), run(5)], [Some(Datum::int(32, 7)), Some(Datum::int(32, 258)), None, None]);
}

#[test]
fn offsets_from_env_are_followed_through_additions_and_casts() {
    let body = "@env = constant i64 24
        define void @f(i64 %n) {
          %env = load i64, ptr @env
          %below = add i64 %env, -20
          %pointer = inttoptr i64 %below to ptr
          %field = getelementptr i16, ptr %pointer, i64 2
          %variable = getelementptr i8, ptr %pointer, i64 %n
          %cut = trunc i64 %env to i8
          %direct = getelementptr i8, ptr @cpu, i64 40
          ret void
        }";
    let (mut edit, state) = editor(LAYOUTS[0], body);
    let global = |name| edit.find_global(name).unwrap();
    let offset = |root, name| offset_from(&edit, global(root), edit.find_local(global("f"), name).unwrap());
    assert_eq!([offset("env", "below"), offset("env", "field"), offset("cpu", "direct")], [Some(4), Some(8), Some(40)]);
    assert_eq!([offset("env", "variable"), offset("env", "cut"), offset("env", "direct")], [None; 3]);

    let defined = StateMap::new(state).define_env(&mut edit, 24);
    assert_eq!(edit.global(defined).constant_contents(), edit.global(edit.find_global("env").unwrap()).initializer());
}
