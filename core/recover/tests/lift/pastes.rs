//! Listings and images of a memory, as each tool prints them.

use crate::targets::TARGETS;
use crate::workshop::{Workshop, recover, recover_by, recover_knowing};
use liftlab_load::{Binary, LoadError, Options, looks_like_binary};
use liftlab_machine::prototype::{Prototype, SourceType};
use liftlab_recover::Policy;
use liftlab_test_tools::Tool;

/// `lea eax, [rdi + 2*rdi]`, `add eax, 1000` and `ret`.
const SCALE: [u8; 9] = [0x8d, 0x04, 0x7f, 0x05, 0xe8, 0x03, 0x00, 0x00, 0xc3];

fn open(text: &str) -> Result<Binary, LoadError> {
    assert!(looks_like_binary(text.as_bytes()), "{text}");
    liftlab_lift::open(text.as_bytes(), &Options::among(liftlab_guests::GUESTS))
}

const GDB: &str = "(gdb) disassemble /r scale
Dump of assembler code for function scale:
   0x0000000000001139 <+0>:\t8d 04 7f           \tlea    (%rdi,%rdi,2),%eax
=> 0x000000000000113c <+3>:\t05 e8 03 00 00     \tadd    $0x3e8,%eax
   0x0000000000001141 <+8>:\tc3                 \tret
End of assembler dump.
";
const GHIDRA: &str = "
                     **************************************************************
                     *                          FUNCTION                          *
                     **************************************************************
                     int __stdcall scale(int x)
     int               EAX:4          <RETURN>
                     scale                                           XREF[3]:     main:00101160(c), 
                                                                                  Entry Point(*), 
                                                                                  00102028
00101139 8d 04 7f        LEA        EAX,[RDI + RDI*0x2]
0010113c 05 e8 03        ADD        EAX,0x3e8
         00 00
00101141 c3              RET
00101142 0f              ??         0Fh
";
const IDA: &str = "
.text:0000000000001139             ; int __fastcall scale(int)
.text:0000000000001139                       public scale
.text:0000000000001139             scale     proc near       ; CODE XREF: main+9↓p
.text:0000000000001139 8D 04 7F              lea     eax, [rdi+rdi*2]
.text:000000000000113C 05 E8 03 00+          add     eax, 3E8h
.text:000000000000113C 00
.text:0000000000001141 C3                    retn
.text:0000000000001141             scale     endp
.text:0000000000001142 66 2E 0F 1F+          align 10h
";
const EXPLORER: &str = "scale:\n 8d 04 7f\n lea    eax,[rdi+rdi*2]\n 05 e8 03 00 00\n add    eax,0x3e8\n c3\n ret\n";

#[test]
fn each_tool_gives_the_same_function() {
    let forms = [
        (GDB, "scale", 0x1139),
        (GHIDRA, "scale", 0x10_1139),
        (IDA, "scale", 0x1139),
        (EXPLORER, "scale", 0),
        ("0x1139 <scale>:\t0x8d\t0x04\t0x7f\t0x05\t0xe8\t0x03\t0x00\t0x00\n0x1141 <scale+8>:\t0xc3\n", "scale", 0x1139),
        (
            "00000010 <scale>:\n 10:\t/-> 8d 04 7f\tlea\n 13:\t|   05 e8 03 00 00\tadd\n 18:\t\\-- c3\tret\n",
            "scale",
            16,
        ),
        ("Contents of section .text:\n 0010 8d047f05 e8030000 c3                 .........\n", "sub_10", 16),
        (" 0010 8d047f05 e8030000 c3                 .........\n", "sub_10", 16),
        (":020000040800F2\n:090010008D047F05E8030000C324\n:00000001FF\n", "sub_8000010", 0x800_0010),
        ("S0030000FC\nS10C00108D047F05E8030000C320\nS9030000FC\n", "sub_10", 16),
        ("@00000010\n8D 04 7F 05 // lea\nE8 03 00 00 C3\n", "sub_10", 16),
        ("@4\n057F048D 000003E8 C3\n", "sub_10", 16),
    ];
    for (text, name, address) in forms {
        for saved in [text.to_owned(), text.replace('\n', "\r\n"), format!("Why?\n```\n{text}```\n")] {
            let binary = open(&saved).unwrap_or_else(|error| panic!("{saved}: {error}"));
            let sections: Vec<_> = binary.sections.iter().map(|it| (it.address, &it.bytes[..])).collect();
            let names: Vec<_> = binary.functions.iter().map(|function| &*function.name).collect();
            assert_eq!(
                (binary.guest.name, sections, names),
                ("x86-64", vec![(address, &SCALE[..])], vec![name]),
                "{saved}"
            );
        }
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    for (text, cause) in [
        ("   0x0000000000001139 <+0>:\tlea    (%rdi,%rdi,2),%eax\n", "disassemble /r"),
        (".text:0000000000001139     lea     eax, [rdi+rdi*2]\n", "number of opcode bytes"),
        (&IDA.replace(".text:000000000000113C 00\n", ""), "left out"),
        (&GHIDRA.replace("   00 00\n", "   00 ...\n"), "widen the Bytes field"),
        (&EXPLORER.replace(" c3\n", ""), "6:2: this line has no bytes"),
        (":090010008D047F05E8030000C325\n", "checksum"),
        (":090010008D047F05E8030000\n", "not as long"),
        (":01001000C32C\n:01001000C32C\n", "at 0x10 are given twice"),
        ("   0:\t8b 44 24 04\tmov    0x4(%esp),%eax\n   4:\tc3\tret\n", "32-bit x86"),
        ("   0:\t40\tinc    %eax\n   1:\tc3\tret\n", "32-bit x86"),
        ("08049000 8b 01     MOV  EAX,dword ptr [ECX]\n08049002 c3     RET\n", "32-bit x86"),
        ("55 89 e5 8b 45 08 5d c3", "32-bit x86"),
        ("8b 44 24 04 c3", "32-bit x86"),
    ] {
        let error = open(text).map(|binary| binary.guest).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn the_text_tells_the_guest_and_the_callees() {
    let tail_call =
        "0x401000 <go+0>:\t83 c7 01\tadd $0x1,%edi\n0x401003 <go+3>:\te9 28 00 00 00\tjmp 0x401030 <putchar@plt>\n";
    let recovered = recover(&open(tail_call).unwrap());
    assert!(recovered.warnings.is_empty() && recovered.text.contains("@putchar("), "{}", recovered.text);
    let through_stub = ".text:0000000000001139 E9 F2 FE FF FF   jmp     .puts\n";
    assert_eq!(open(through_stub).unwrap().sections[0].size, 5);
    assert_eq!(open("0x00010074 <f+0>:\t8082\tret\n").unwrap().guest.name, "riscv32");
    assert_eq!(open("0x0000000000010074 <f+0>:\t8082\tret\n").unwrap().guest.name, "riscv64");
    // Without addresses, the function that was between these two is not missed until the call goes astray.
    let astray = "f:\n c3\n ret\ng:\n c3\n ret\nh:\n e9 fa ff ff ff\n jmp 401106 <f>\n";
    assert!(recover(&open(astray).unwrap()).warnings[0].contains("should lead to \"f\""));
}

#[test]
fn lines_that_are_left_out_are_no_zeros() {
    let listing = "00000000 <f>:\n   0:\t24020001 \tli\tv0,1\n   8:\t03e00008 \tjr\tra\n   c:\t00000000 \tnop\n";
    assert!(recover(&open(listing).unwrap()).warnings[0].contains("no instruction begins there"));
    assert_eq!(recover(&open(&listing.replace("   8:", "\t...\n   8:")).unwrap()).warnings, [""; 0]);
}

#[test]
fn what_a_linker_has_yet_to_fill_in_is_not_recovered() {
    let source = "int total, table[9]; int other(int);
        int plain(int x) { return 8 * x + 1; }
        int bump(int x) { return total += x; }
        int pick(long x) { return table[x]; }
        int via(int x) { return other(x) + 1; }
        int tail(int x) { return other(x + 1); }";
    let Some(objdump) = Tool::llvm("llvm-objdump") else { return };
    for target in TARGETS {
        let Some(shop) = Workshop::new(target.name) else { return };
        for model in ["-fPIE", "-fno-pic"] {
            let object = shop.compile(None, &shop.write("c", source), &["-O2", model]);
            for (form, names) in [("-d", &["bump", "pick", "via", "tail"][..]), ("-s", &[])] {
                let listing = objdump.text(&[form, &object], "");
                let recovered = recover(&open(&listing).unwrap());
                let is_refused = |name: &str| recovered.warnings.iter().any(|it| it.starts_with(&format!("@{name} ")));
                let context = format!("{listing}{:?}", recovered.warnings);
                assert!(names.iter().all(|name| is_refused(name)) && !is_refused("plain"), "{context}");
                assert!(context.contains("relocation that was never applied") && !is_refused("sub_0"), "{context}");
            }
        }
    }
}

/// One function, from instructions that are each their bytes and their text.
fn listing_at(start: u64, code: &[(&str, &str)]) -> String {
    let mut listing = format!("{start:016x} <f>:\n");
    let mut address = start;
    for (bytes, text) in code.iter().chain(&[("c3", "ret")]) {
        listing += &format!(" {address:x}:\t{bytes}\t{text}\n");
        address += bytes.split(' ').count() as u64;
    }
    listing
}

#[test]
fn a_zero_that_may_be_an_address_is_a_guess() {
    let warnings = |text: &str, policy| recover_by(&open(text).unwrap(), policy).warnings;
    for zero in [
        ("b8 00 00 00 00", "mov $0x0,%eax"),
        ("48 c7 07 00 00 00 00", "movq $0x0,(%rdi)"),
        ("48 8d 04 fd 00 00 00 00", "lea 0x0(,%rdi,8),%rax"),
    ] {
        let far = listing_at(0x40_1000, &[zero]);
        for excerpt in [&listing_at(0, &[zero]), &listing_at(0x2340, &[zero]), &far, &format!("{} c3", zero.0)] {
            assert!(warnings(excerpt, Policy::Exact)[0].contains("its zero may be an address"), "{excerpt}");
            assert_eq!(warnings(excerpt, Policy::Guess), [""; 0]);
        }
        let with_header = format!("a.out:     file format elf64-x86-64\n\n{far}");
        let with_distance = listing_at(0x1139, &[("8b 0d 00 2e 00 00", "mov 0x2e00(%rip),%ecx"), zero]);
        for linked in [with_header, with_distance, listing_at(0x5555_5555_5139, &[zero])] {
            assert_eq!(warnings(&linked, Policy::Exact), [""; 0], "{linked}");
        }
    }
    assert_eq!(warnings(&listing_at(0, &[("c7 07 00 00 00 00", "movl $0x0,(%rdi)")]), Policy::Exact), [""; 0]);
}

#[test]
fn the_use_of_a_zero_shows_whether_it_is_a_number() {
    let numbers = "
        int sum(int *p, int n) { int s = 0; for (int i = 0; i < n; i++) s += p[i]; return s; }
        int count(const char *s) { int n = 0; while (*s) n += *s++ == 'a'; return n; }
        void clear(long *p, long n) { for (long i = 0; i < n; i++) p[i] = i * i; }
        int find(int *p, int n, int x) { for (int i = 0; i < n; i++) if (p[i] == x) return 1; return 0; }
        int clamp(int x) { return x < 0 ? 0 : x; }
        int main(void) { return 0; }";
    let addresses = "int table[9]; char *last;
        int *whole(void) { return table; }
        int *element(long i) { return table + i; }
        void keep(int **p) { *p = table; }
        int is_table(int *p) { return p == table; }
        int *either(int *p, int c) { return c ? p : table; }
        int total(void) { int s = 1; for (int *p = table; *p; p++) s *= *p; return s; }";
    let (Some(shop), Some(objdump)) = (Workshop::new("x86-64"), Tool::llvm("llvm-objdump")) else { return };
    let Some(gcc) = shop.gcc() else { return };
    let warnings = |source: &str, level: &str| {
        let object = shop.compile(Some(&gcc), &shop.write("c", source), &[level, "-fno-pic"]);
        let listing = objdump.text(&["-d", &object], "");
        assert!(listing.contains("b8 00 00 00 00"), "{listing}");
        recover_by(&open(&listing).unwrap(), Policy::Exact).warnings.join("\n")
    };
    assert_eq!(warnings(numbers, "-O1"), "");
    assert_eq!(warnings(numbers, "-O0"), "");
    for level in ["-O0", "-O1", "-O2"] {
        let warnings = warnings(addresses, level);
        for name in ["whole", "element", "keep", "is_table", "either", "total"] {
            assert!(warnings.contains(&format!("@{name} ")), "{name} {level}: {warnings}");
        }
    }
}

#[test]
fn a_prototype_shows_whether_a_zero_is_a_number() {
    let binary = open(&listing_at(0, &[("b8 00 00 00 00", "mov $0x0,%eax")])).unwrap();
    let returning = |result| {
        let prototype = Prototype { result, parameters: Vec::new(), is_variadic: false };
        recover_knowing(&binary, &[], Policy::Exact, &[("f".to_owned(), prototype)].into())
    };
    assert!(returning(SourceType::Integer { bytes: 8 }).text.contains("ret i64 0"));
    assert!(returning(SourceType::Pointer).warnings[0].contains("its zero may be an address"));
}

#[test]
fn words_of_mips_do_not_show_their_byte_order() {
    let listing = |word: &str, text: &str| {
        format!("00000000 <f>:\n 0:\t{word} \t{text}\n 4:\t03e00008 \tjr\tra\n 8:\t00000000 \tnop\n")
    };
    let warnings = |text: &str| recover(&open(text).unwrap()).warnings;
    for (word, text) in [("88820003", "lwl\tv0,3(a0)"), ("93a20010", "lbu\tv0,16(sp)")] {
        assert!(warnings(&listing(word, text))[0].contains("depends on the byte order"), "{text}");
        assert_eq!(warnings(&format!("f.o:     file format elf32-tradbigmips\n\n{}", listing(word, text))), [""; 0]);
    }
    assert_eq!(warnings(&listing("90820003", "lbu\tv0,3(a0)")), [""; 0]);
}
