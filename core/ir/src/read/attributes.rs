//! Reading attributes, and upgrading their old spellings.

use smallvec::SmallVec;

use super::lexer::Kind;
use super::parser::{Parse, Parser, fail, fail_with_help, number_in};
use crate::{Attribute, AttributeSet, AttributeValue, MemoryEffects, ModRef, Symbol, closest_name};

/// Stands for `#N` until the groups at the end of the module have been read.
pub(super) const GROUP_REFERENCE: &str = "#";

/// What follows an attribute's name.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Flag,
    Number,
    Type,
    Text,
    OptionalText,
}

macro_rules! known_attributes {
    ($($shape:ident: $($name:literal)*;)*) => {
        const NAMES: &[&str] = &[$($($name),*),*];

        fn known(word: &str) -> Option<(&'static str, Shape)> {
            match word {
                $($($name => Some(($name, Shape::$shape)),)*)*
                _ => None,
            }
        }
    };
}

known_attributes! {
    Flag: "noundef" "nonnull" "signext" "zeroext" "noalias" "nocapture" "readonly" "readnone" "writeonly" "returned"
        "inreg" "nest" "noext" "immarg" "allocalign" "allocptr" "writable" "dead_on_unwind" "swiftasync" "swifterror"
        "swiftself" "nofree" "nounwind" "noinline" "optnone" "alwaysinline" "argmemonly" "builtin" "cold" "convergent"
        "coro_elide_safe" "coro_only_destroy_when_complete" "disable_sanitizer_instrumentation" "fn_ret_thunk_extern"
        "hot" "hybrid_patchable" "inaccessiblememonly" "inaccessiblemem_or_argmemonly" "inlinehint" "jumptable"
        "minsize" "mustprogress" "naked" "nobuiltin" "nocallback" "nocf_check" "nocreateundeforpoison"
        "nodivergencesource" "noduplicate" "noimplicitfloat" "nomerge" "nonlazybind" "nooutline" "noprofile"
        "norecurse" "noredzone" "noreturn" "nosanitize_bounds" "nosanitize_coverage" "nosync" "null_pointer_is_valid"
        "optdebug" "optforfuzzing" "optsize" "presplitcoroutine" "returns_twice" "safestack" "sanitize_address"
        "sanitize_alloc_token" "sanitize_hwaddress" "sanitize_memory" "sanitize_memtag"
        "sanitize_numerical_stability" "sanitize_realtime" "sanitize_realtime_blocking" "sanitize_thread"
        "sanitize_type" "shadowcallstack" "skipprofile" "speculatable" "speculative_load_hardening" "ssp" "sspreq"
        "sspstrong" "strictfp" "willreturn";
    Number: "align" "alignstack" "dereferenceable" "dereferenceable_or_null";
    Type: "byref" "byval" "elementtype" "inalloca" "preallocated" "sret";
    Text: "allockind" "allocsize" "captures" "initializes" "memory" "nofpclass" "range" "vscale_range";
    OptionalText: "uwtable" "dead_on_return";
}

type AttributeList = SmallVec<[Attribute; 4]>;

impl Parser<'_> {
    /// The attributes of a parameter or result.
    pub fn value_attributes(&mut self) -> Parse<AttributeSet> {
        if !matches!(self.token.kind, Kind::Word | Kind::String) {
            return Ok(AttributeSet::EMPTY);
        }
        let mut list = AttributeList::new();
        while let Some(attribute) = self.attribute()? {
            list.push(if attribute.name == "nocapture" { Attribute::text("captures", "none") } else { attribute });
        }
        Ok(self.module.attribute_sets.intern_list(&list))
    }

    /// The attributes of a function or call, which may refer to groups. A function's `align` is not among them.
    pub fn function_attributes(&mut self) -> Parse<AttributeSet> {
        let mut list = AttributeList::new();
        while !self.at("align") {
            if self.token.kind == Kind::Group {
                let token = self.advance();
                let value = AttributeValue::Number(number_in(token, &token.text[1..])?);
                list.push(Attribute { name: GROUP_REFERENCE, value });
            } else if let Some(attribute) = self.attribute()? {
                list.push(attribute);
            } else {
                break;
            }
        }
        Ok(self.module.attribute_sets.intern_list(&list))
    }

    /// `attributes #N = { … }`
    pub fn attribute_group(&mut self) -> Parse<()> {
        self.expect("attributes")?;
        let token = self.expect_kind(Kind::Group, "a group such as `#0`")?;
        let number = number_in(token, &token.text[1..])?;
        self.expect("=")?;
        self.expect("{")?;
        while let Some(attribute) = self.attribute()? {
            self.groups.entry(number).or_default().push(attribute);
        }
        if self.token.kind == Kind::Word {
            let help =
                closest_name(self.token.text, NAMES.iter().copied()).map(|name| format!("did you mean `{name}`?"));
            return fail_with_help(self.token.span(), format!("there is no attribute `{}`", self.token.text), help);
        }
        self.groups.entry(number).or_default();
        self.expect("}")
    }

    fn attribute(&mut self) -> Parse<Option<Attribute>> {
        if self.token.kind == Kind::String {
            let key = self.string()?;
            let value = if self.eat("=") { Some(self.string()?) } else { None };
            return Ok(Some(Attribute { name: "", value: AttributeValue::Quoted { key, value } }));
        }
        let start = self.token.start;
        let Some((name, shape)) = self.eat_keyword(known) else { return Ok(None) };
        let value = match shape {
            Shape::Flag => AttributeValue::None,
            Shape::OptionalText if !self.at("(") => AttributeValue::None,
            Shape::Text | Shape::OptionalText => {
                AttributeValue::Text(self.parenthesized_text()?.split_whitespace().collect::<Vec<_>>().join(" ").into())
            }
            Shape::Type => {
                self.expect("(")?;
                let ty = self.any_type()?;
                self.expect(")").map(|()| AttributeValue::Type(ty))?
            }
            Shape::Number => AttributeValue::Number(self.attribute_number(name)?),
        };
        if let AttributeValue::Text(text) = &value
            && let Err(example) = check_text(name, text)
        {
            return fail(self.since(start), format!("expected something like `{name}({example})`"));
        }
        Ok(Some(Attribute { name, value }))
    }

    fn attribute_number(&mut self, name: &str) -> Parse<u64> {
        let parenthesized = !self.eat("=") && self.eat("(");
        let number = if name.starts_with("align") { self.alignment()?.bytes() } else { self.number()? };
        if parenthesized {
            self.expect(")")?;
        }
        Ok(number)
    }

    /// A calling convention, unless it is C's.
    pub fn convention(&mut self) -> Parse<Option<Symbol>> {
        let token = self.token;
        let families = ["amdgpu_", "aarch64_", "ptx_", "spir_", "hhvm"];
        let is_convention = token.text.ends_with("cc") || families.iter().any(|family| token.text.starts_with(family));
        let numbered = token.text.strip_prefix("cc").is_some_and(|rest| rest.parse::<u16>().is_ok());
        if token.kind != Kind::Word || !(is_convention || numbered) {
            return Ok(None);
        }
        self.advance();
        if token.text == "cc" {
            self.number::<u16>()?;
        } else if token.text == "riscv_vls_cc" && self.at("(") {
            self.parenthesized_text()?;
        }
        Ok((token.text != "ccc").then(|| self.symbol(&self.text[self.since(token.start)])))
    }
}

/// Checks what stands between an attribute's parentheses. The error is an example of what could.
fn check_text(name: &str, text: &str) -> Result<(), &'static str> {
    let words = || text.split([' ', ',', '(', ')']).filter(|word| !word.is_empty());
    let only = |known: &[&str]| words().all(|word| known.contains(&word));
    let numbers = |skipped: usize| {
        words().skip(skipped).all(|word| word.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit()))
    };
    let (is_valid, example) = match name {
        "memory" => (MemoryEffects::parse(text).is_some(), "read, argmem: readwrite"),
        "captures" => (only(&["none", "address", "address_is_null", "provenance", "read_provenance", "ret:"]), "none"),
        "uwtable" => (only(&["sync", "async"]), "sync"),
        "range" => (words().count() == 3 && numbers(1), "i32 0, 10"),
        "initializes" => (numbers(0), "(0, 4)"),
        "allockind" => (text.starts_with('"'), "\"alloc\""),
        "nofpclass" => (true, "nan inf"),
        _ => (numbers(0), "1"),
    };
    if is_valid && !text.is_empty() { Ok(()) } else { Err(example) }
}

/// Replaces what functions said of memory before LLVM 16 with one `memory` attribute.
pub(super) fn upgrade_memory_attributes(list: &mut Vec<Attribute>) {
    let (all, none) = (ModRef::all(), ModRef::empty());
    let (mut effects, before) = (MemoryEffects::ANY, list.len());
    list.retain(|attribute| {
        effects = effects.intersect(match attribute.name {
            "readnone" => MemoryEffects::NONE,
            "readonly" => MemoryEffects::uniform(ModRef::READ),
            "writeonly" => MemoryEffects::uniform(ModRef::WRITE),
            "argmemonly" => MemoryEffects { arguments: all, inaccessible: none, other: none },
            "inaccessiblememonly" => MemoryEffects { arguments: none, inaccessible: all, other: none },
            "inaccessiblemem_or_argmemonly" => MemoryEffects { arguments: all, inaccessible: all, other: none },
            _ => return true,
        });
        false
    });
    if list.len() < before {
        list.push(Attribute::text("memory", &effects.to_string()));
    }
}
