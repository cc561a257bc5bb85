//! The guests as Apple's systems and Windows have them: the same machines, with other conventions.

use super::aarch64::AARCH64;
use super::x86::{WINDOWS_ABI, X86_64};
use super::{Abi, Guest, Quirks, Varargs};
use object::Architecture;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Platform {
    Linux,
    Apple,
    Windows,
}

pub(crate) static VARIANTS: [&Guest; 4] = [&APPLE_X86_64, &APPLE_AARCH64, &WINDOWS_X86_64, &WINDOWS_AARCH64];

static APPLE_X86_64: Guest = Guest {
    platform: Platform::Apple,
    triple: "x86_64-apple-macosx",
    data_layout: "e-m:o-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
    objdump_formats: &["mach-o-x86-64", "mach-o 64-bit x86-64"],
    ..X86_64
};

static APPLE_AARCH64: Guest = Guest {
    platform: Platform::Apple,
    triple: "arm64-apple-macosx",
    data_layout: "e-m:o-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-n32:64-S128-Fn32",
    objdump_formats: &["mach-o-arm64", "mach-o arm64"],
    abi: Abi {
        varargs: Varargs::SaveAreas { list_bytes: 8, stack_field: 0 },
        quirks: Quirks { unnamed_on_stack: true, red_zone: 128, ..AARCH64.abi.quirks },
        ..AARCH64.abi
    },
    ..AARCH64
};

static WINDOWS_X86_64: Guest = Guest {
    platform: Platform::Windows,
    triple: "x86_64-pc-windows-msvc",
    data_layout: "e-m:w-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
    objdump_formats: &["pe-x86-64", "pei-x86-64", "coff-x86-64"],
    abi: WINDOWS_ABI,
    ..X86_64
};

static WINDOWS_AARCH64: Guest = Guest {
    platform: Platform::Windows,
    triple: "aarch64-pc-windows-msvc",
    data_layout: "e-m:w-p270:32:32-p271:32:32-p272:64:64-p:64:64-i32:32-i64:64-i128:128-n32:64-S128-Fn32",
    objdump_formats: &["pe-aarch64-little", "pei-aarch64-little", "coff-arm64"],
    abi: Abi { varargs: Varargs::Contiguous, ..AARCH64.abi },
    ..AARCH64
};

impl Guest {
    /// The guest of a file, or else the name of its machine.
    pub(crate) fn on(platform: Platform, machine: Architecture) -> Result<&'static Guest, String> {
        let name = match machine {
            Architecture::X86_64 => X86_64.name,
            Architecture::Aarch64 => AARCH64.name,
            Architecture::I386 => "32-bit x86",
            Architecture::Arm => "32-bit Arm",
            Architecture::PowerPc | Architecture::PowerPc64 => "PowerPC",
            _ => "an unknown machine",
        };
        VARIANTS.into_iter().find(|guest| guest.platform == platform && guest.name == name).ok_or(name.to_owned())
    }
}
