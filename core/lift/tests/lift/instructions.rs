//! Every instruction, recovered and recompiled, against QEMU on corner values.

use crate::workshop::{RISCV, Workshop, program};
use liftlab_lift::Guest;
use std::fmt::Write;

/// Instructions that stop the program, leave it, or have no meaning. Other tests cover them.
const NOT_COMPARED: [&str; 6] = ["ecall", "ebreak", "unimp", "fence.i", "csrr", "fsflags"];

/// Uses of an instruction. The inputs are a1, a2 and ft0 to ft2, the outputs a3 and ft3, and a0 points at the inputs.
fn uses(mnemonic: &str) -> Vec<String> {
    let parts: Vec<&str> = mnemonic.split('.').collect();
    let is_float = |format: &str| matches!(format, "s" | "d");
    let operands: &[&str] = match parts[..] {
        ["lui"] => &["a3, 0x80001", "a3, 31"],
        ["auipc"] => &["a4, %pcrel_hi(constant); lw a3, %pcrel_lo(1b)(a4)"],
        ["jal"] => &["zero, 2f; mv a3, a1"],
        ["jalr"] => return vec!["mv a3, a1; lla a4, finish; jalr zero, 0(a4)".into()],
        ["beq" | "bne" | "blt" | "bge" | "bltu" | "bgeu"] => &["a1, a2, 2f; li a3, 1"],
        ["lb" | "lbu" | "lh" | "lhu" | "lw" | "lwu" | "ld"] => &["a3, 0(a0)", "a3, 3(a0)"],
        ["sb" | "sh" | "sw" | "sd"] => &["a1, 9(a0)"],
        ["flw" | "fld"] => &["ft3, 4(a0)"],
        ["fsw" | "fsd"] => &["ft0, 12(a0)"],
        ["addi" | "addiw" | "slti" | "sltiu" | "xori" | "ori" | "andi"] => {
            &["a3, a1, -1", "a3, a1, 255", "a3, a1, -2048"]
        }
        ["slli" | "srli" | "srai" | "slliw" | "srliw" | "sraiw" | "rori" | "roriw", ..] => &["a3, a1, 0", "a3, a1, 31"],
        ["fence", ..] => &[""],
        ["frflags"] => &["a4; flt.d a3, ft0, ft1; fsflags a4"],
        ["lr", _] => &["a3, (a0)"],
        ["sc", width] => {
            let stores = [format!("lr.{width} a4, (a0)"), format!("lr.{width} a4, (a0); sc.{width} a4, a4, (a0)")];
            return stores.map(|first| format!("{first}; {mnemonic} a3, a2, (a0)")).into();
        }
        [amo, _] if amo.starts_with("amo") => &["a3, a2, (a0)"],
        ["fmadd" | "fmsub" | "fnmadd" | "fnmsub", format] => return any_nan(mnemonic, format, "ft0, ft1, ft2"),
        ["fmin" | "fmax", format] => return any_nan(mnemonic, format, "ft0, ft1"),
        // QEMU before version 8 looks at the upper half too.
        ["ctzw"] => return vec!["zext.w a1, a1; ctzw a3, a1".into()],
        ["feq" | "flt" | "fle", _] => &["a3, ft0, ft1"],
        ["fclass", _] | ["fmv", "x", _] => &["a3, ft0"],
        ["fsqrt", _] => &["ft3, ft0"],
        ["fcvt", to, from] if is_float(to) && is_float(from) => &["ft3, ft0"],
        ["fcvt", to, _] if !is_float(to) => {
            &["a3, ft0", "a3, ft0, rtz", "a3, ft0, rdn", "a3, ft0, rup", "a3, ft0, rmm"]
        }
        ["fcvt" | "fmv", ..] => &["ft3, a1"],
        ["fsgnj" | "fsgnjn" | "fsgnjx", _] => &["ft3, ft0, ft1", "ft3, ft0, ft0"],
        [_, format] if is_float(format) => &["ft3, ft0, ft1"],
        ["clz" | "ctz" | "cpop" | "clzw" | "cpopw" | "sext" | "zext" | "orc" | "rev8", ..] => &["a3, a1"],
        _ => &["a3, a1, a2"],
    };
    operands.iter().map(|operands| format!("{mnemonic} {operands}")).collect()
}

/// LLVM leaves open which NaN an operation gives, so all of them count as one.
fn any_nan(mnemonic: &str, format: &str, inputs: &str) -> Vec<String> {
    vec![format!("{mnemonic} ft3, {inputs}; feq.{format} a3, ft3, ft3; bnez a3, 2f; fcvt.d.w ft3, zero")]
}

fn assembly(guest: &Guest, probes: &[String]) -> String {
    let (load, store, pointer) = if guest.bits == 64 { ("ld", "sd", ".quad") } else { ("lw", "sw", ".word") };
    let inputs = format!("{load} a1, 0(a0); {load} a2, 8(a0); fld ft0, 0(a0); fld ft1, 8(a0); fld ft2, 16(a0)");
    let outputs = format!("{store} a3, 24(a0); fsd ft3, 32(a0); ret");
    let mut text = format!(
        ".section .rodata\nconstant: .word 12345\n.text\n.type finish, @function\nfinish: {store} a3, 24(a0); ret\n"
    );
    let mut table = ".data\n.balign 8\n.globl probes\nprobes:\n".to_owned();
    for (number, probe) in probes.iter().enumerate() {
        writeln!(text, ".type p{number}, @function\np{number}: {inputs}; li a3, 0; fld ft3, 32(a0)").unwrap();
        writeln!(text, "1: {probe}\n2: {outputs}").unwrap();
        writeln!(table, "{pointer} p{number}").unwrap();
    }
    format!("{text}{table}{pointer} 0\n")
}

fn check(name: &'static str) -> Option<()> {
    let (guest, shop) = (Guest::named(name)?, Workshop::new(name)?);
    let is_compared = |mnemonic: &&str| !NOT_COMPARED.iter().any(|start| mnemonic.starts_with(start));
    let probes: Vec<String> = (guest.mnemonics)().into_iter().filter(is_compared).flat_map(uses).collect();
    let object = shop.assemble(&assembly(guest, &probes));
    let (runtime, driver) = (shop.runtime(), shop.compile(None, &program("probes.c"), &["-O1", "-ffreestanding"]));
    let expected = shop.run_bare(&[&runtime, &driver, &object])?;
    let actual = shop.run_bare(&[&runtime, &driver, &shop.recompile(&object)])?;

    assert_eq!([expected.lines().count(), actual.lines().count()], [probes.len(); 2]);
    let outcomes = probes.iter().zip(expected.lines().zip(actual.lines()));
    let wrong: Vec<&String> =
        outcomes.filter(|(_, (expected, actual))| expected != actual).map(|(probe, _)| probe).collect();
    assert!(wrong.is_empty(), "{name}: {wrong:#?}");
    Some(())
}

#[test]
fn every_instruction_does_what_qemu_does() {
    for guest in RISCV {
        check(guest);
    }
}
