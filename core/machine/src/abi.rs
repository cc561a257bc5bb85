//! What a guest's C calling convention says about registers and the stack.

use crate::{Register, Registers};

#[derive(Clone, Copy, Debug)]
pub struct Abi {
    pub stack_pointer: Register,
    /// What unoptimized code addresses its locals from.
    pub frame_pointer: Register,
    /// Where a call leaves its return address. Without one, it is pushed.
    pub link_register: Option<Register>,
    pub thread_pointer: Register,
    /// A register that holds a symbol's address throughout a linked program, and that symbol.
    pub global_pointer: Option<(Register, &'static str)>,
    /// A register in which a function finds its own address, and from that its global pointer.
    pub entry_address: Option<Register>,
    pub integer_arguments: &'static [Register],
    pub float_arguments: &'static [Register],
    /// Floats travel in float registers only until the first integer, and integers skip the places that they cover.
    pub floats_take_integer_places: bool,
    /// Where a function that returns a large struct is told to put it, unless that is its first argument.
    pub result_address: Option<Register>,
    pub integer_results: &'static [Register],
    pub float_results: &'static [Register],
    /// What a call leaves as it was, besides the stack pointer.
    pub preserved: Registers,
    pub float_registers: Registers,
    /// The upper half of a float register that holds a single.
    pub single_upper_half: u32,
    /// The condition flags. State IR leaves out a write to one that is overwritten before anything can read it.
    pub flags: Registers,
    /// A vector register of 128 bits is two fields: a float register, and then one of these.
    pub upper_halves: Registers,
    /// How many registers of both kinds LLVM returns at once.
    pub most_results: usize,
    /// An `int` result fills its register with its sign.
    pub extends_ints: bool,
    /// State that instructions change without the micro-ops saying so. Code that depends on it is not recovered.
    pub unmodelled: Registers,
    /// The offset of the first stack argument from the stack pointer on entry.
    pub stack_arguments: i64,
    pub stack_alignment: u64,
    pub varargs: Varargs,
    pub quirks: Quirks,
    pub keeping: Keeping,
    pub records: Records,
    /// The integer or float register for which DWARF has this number.
    pub dwarf_register: fn(u16) -> Option<Register>,
}

/// How a struct or a union is passed and returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Records {
    /// Up to two words travel each in a float register if it holds only floats, and else in an integer one. A larger
    /// record is copied to the stack.
    ByClassOfWord,
    /// Up to four floats of one type travel in a register each. Otherwise up to two words travel as integers, and a
    /// larger record by its address.
    Homogeneous,
    /// One float, or one with another or with an integer, travel as they would alone. Otherwise as above, but a record
    /// may begin in the last register and end on the stack.
    Flattened,
    /// All of it travels as words, and it is never returned in registers.
    InWords,
    /// One of the size of an integer travels as that, and any other by its address.
    AsIntegerOrAddress,
}

/// How IR can keep everything that may cross a function's boundary, where no one C prototype covers it all.
#[derive(Clone, Copy, Debug)]
pub struct Keeping {
    /// Whether LLVM has `musttail`, the only call that leaves its caller's stack arguments where they are.
    pub has_musttail: bool,
    pub entry_pointer: EntryPointer,
    /// Code that is marked `noimplicitfloat` and has no float of its own leaves the float registers alone. So they reach
    /// its callees and its callers without being named.
    pub spares_floats: bool,
    /// The instructions that copy the register for a result's address to where LLVM expects a `nest` parameter. An
    /// `sret` parameter would do only for a function that returns nothing.
    pub copy_to_nest: Option<u64>,
    pub both_kinds: Option<BothKinds>,
    /// The names in inline assembly of the float results, where LLVM cannot return them beside the integer ones.
    pub float_results: &'static [&'static str],
    /// The integer results together with the further registers in which a vector is returned, if there are any.
    pub vector_results: Option<&'static [Register]>,
}

/// The intrinsic of LLVM's that gives the stack pointer as it was on entry. No one of them works on every machine.
#[derive(Clone, Copy, Debug)]
pub enum EntryPointer {
    AddressOfReturnAddress,
    SpOnEntry,
    CallFrameAddress,
}

/// A convention of LLVM's that passes integers and floats at once, where in the C convention they share places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BothKinds {
    pub name: &'static str,
    /// How many floats it passes before it comes to the first float argument's register.
    pub floats_before: u16,
    /// How many integers it passes between the last argument register and the first argument on the stack.
    pub integers_between: u16,
}

/// What only some conventions do.
#[derive(Clone, Copy, Debug)]
pub struct Quirks {
    /// The nth argument takes the nth integer register or the nth float register, and the other goes unused.
    pub positional: bool,
    /// The arguments in the place of `...` all go on the stack.
    pub unnamed_on_stack: bool,
    /// An argument on the stack takes only its own size.
    pub packs_stack: bool,
    /// Two singles of a struct share one float register.
    pub pairs_singles: bool,
    /// Where a caller tells a variadic function how many float registers it has filled.
    pub float_count: Option<Register>,
    /// The bytes below the stack pointer in which a function that calls nothing may keep its variables.
    pub red_zone: u64,
    /// A function that calls nothing keeps no frame pointer, even unoptimized.
    pub leaves_omit_frame_pointer: bool,
    /// Compilers copy a float without the rest of its register, so a copy of all of it is a vector's.
    pub copies_scalars_alone: bool,
    /// A function may take its stack arguments off the stack as it returns.
    pub callees_may_pop: bool,
    /// Compilers call outlined code as they call a function.
    pub calls_outlined_code: bool,
    /// A flag that is clear at every call and return.
    pub always_clear: Option<Register>,
}

impl Quirks {
    pub const NONE: Quirks = Quirks {
        positional: false,
        unnamed_on_stack: false,
        packs_stack: false,
        pairs_singles: false,
        float_count: None,
        red_zone: 0,
        leaves_omit_frame_pointer: false,
        copies_scalars_alone: false,
        callees_may_pop: false,
        calls_outlined_code: false,
        always_clear: None,
    };
}

/// How a variadic function finds its unnamed arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Varargs {
    /// They travel like integers. It stores the registers just below those on the stack, and a `va_list` is a pointer.
    Contiguous,
    /// They travel like named ones, and it stores the registers anywhere. A `va_list` is a struct of so many bytes, with
    /// the pointer to those on the stack at this offset.
    SaveAreas { list_bytes: u64, stack_field: i64 },
}

impl Abi {
    /// Whether the caller leaves room below its stack arguments, where the callee may store those in registers.
    pub fn has_home_area(&self) -> bool {
        self.varargs == Varargs::Contiguous && self.stack_arguments > 0
    }

    pub fn arguments(&self) -> Registers {
        Registers::of(self.integer_arguments) | Registers::of(self.float_arguments)
    }

    /// The integer registers that may hold a result of any type, in order.
    pub fn all_integer_results(&self) -> &'static [Register] {
        self.keeping.vector_results.unwrap_or(self.integer_results)
    }

    pub fn results(&self) -> Registers {
        Registers::of(self.integer_results) | Registers::of(self.float_results)
    }

    /// The rest of the vector register that a float register is the lower half of.
    pub fn upper_half_of(&self, register: Register) -> Option<Register> {
        Some(Register(register.0 + 1)).filter(|&upper| self.upper_halves.contains(upper))
    }

    /// The registers, each float one with its upper half.
    pub fn with_upper_halves(&self, registers: Registers) -> Registers {
        registers | ((registers & self.float_registers).above() & self.upper_halves)
    }

    pub fn lower_halves(&self, registers: Registers) -> Registers {
        (registers & self.upper_halves).below()
    }

    /// Registers with a role of their own, which never carry an argument or a result.
    pub fn reserved(&self) -> Registers {
        let global_pointer = self.global_pointer.map(|(register, _)| register);
        let always = Registers::of(&[self.stack_pointer, self.thread_pointer]);
        let addresses = Registers::from(self.link_register) | self.entry_address.into() | global_pointer.into();
        always | addresses | self.quirks.always_clear.into()
    }

    /// What a function puts back before it returns, if it needs the register for itself.
    pub fn saved(&self) -> Registers {
        self.preserved | self.link_register.into()
    }

    /// What a function that keeps to the ABI may change.
    pub fn clobbered(&self) -> Registers {
        let mut clobbered = Registers::ALL - self.preserved;
        clobbered.remove(self.stack_pointer);
        clobbered
    }
}
