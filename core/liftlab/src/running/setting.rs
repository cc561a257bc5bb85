//! Reading the texts of a [`RunInput`](crate::protocol::RunInput) into a machine.

use liftlab_exec::{Byte, Datum, Machine, Pointer};
use liftlab_ir::meaning::Scalar;
use liftlab_ir::{Global, Map, Module, Type, limits};

use super::sample::accessed_type;
use super::values::{ELEMENTS, read_scalar};
use crate::Error;
use crate::protocol::Buffer;

/// Buffers lie where the checker puts them, so that a counterexample runs here as it did there.
const FIRST_BUFFER: u64 = 0x110 << 20;
const SPACING: u64 = 1 << 20;

/// A buffer or a global variable.
#[derive(Clone)]
pub(super) struct Region {
    pub name: String,
    pub start: Pointer,
    pub size: u64,
    /// What it is shown as an array of.
    pub element: Type,
}

pub(super) struct Setting<'m> {
    pub module: &'m Module,
    pub regions: Vec<Region>,
    /// Whether an argument that is an integer was given an address, as in lifted code.
    pub has_addresses_in_integers: bool,
    globals: Map<Global, Pointer>,
}

/// A part of a buffer's contents.
enum Run<'a> {
    Text(&'a str),
    Zeros(u64),
    Elements(Type, Vec<&'a str>),
}

impl Region {
    pub fn of_global(machine: &Machine, global: Global) -> Region {
        let (module, start) = (machine.module(), machine.address_of(global));
        let types = &module.types;
        let is_array = |ty| types.fields(ty).is_none();
        let inwards =
            std::iter::successors(Some(module.global(global).ty), |&ty| types.member(ty, 0).filter(|_| is_array(ty)));
        let element = inwards.last().filter(|&ty| Scalar::of(types, ty).is_some()).unwrap_or(Type::I8);
        let size = machine.memory().extent(start).map_or(0, |extent| extent.size);
        Region { name: module.show(global), start, size, element }
    }
}

impl<'m> Setting<'m> {
    /// All buffers are made before any is filled, since they may point at each other.
    pub fn install(machine: &mut Machine<'m>, buffers: &[Buffer], are_spread: bool) -> Result<Self, Error> {
        let module = machine.module();
        // Dozens of buffers must still fit the lowest eighth of the addresses.
        let gap = if are_spread { 1 << (module.layout().pointer_bits(0).clamp(32, 44) - 10) } else { 0 };
        let globals = module.globals().iter().map(|&global| (global, machine.address_of(global))).collect();
        let (mut setting, mut contents, mut free) = (
            Setting { module, regions: Vec::new(), has_addresses_in_integers: false, globals },
            Vec::new(),
            FIRST_BUFFER,
        );
        for Buffer { name, contents: text, skew } in buffers {
            let (name, fault) = (name.trim(), |why: String| Error::request(format!("buffer {name}: {why}")));
            let skew = skew % SPACING;
            let runs = read_runs(module, text).map_err(fault)?;
            let size = runs.iter().fold(0, |sum: u64, run| sum.saturating_add(run.size(module)));
            if size > limits::RUN_BYTES / 16 {
                return Err(Error::limit(format!(
                    "buffer {name} is past the limit of {} MiB",
                    limits::RUN_BYTES >> 24
                )));
            }
            let region = match module.find_global(name).filter(|_| name.starts_with('@')) {
                Some(global) => Some(Region::of_global(machine, global)),
                // One side of a comparison may lack a global that the other has.
                None if name.starts_with('@') => None,
                None => {
                    let zeros = vec![Byte::Value(0); size as usize];
                    let start = machine.memory_mut().allocate_at(free + skew, &zeros);
                    let (start, element) = (start.map_err(|stop| fault(stop.reason))?, element_of(&runs, size, module));
                    Some(Region { name: name.to_owned(), start, size, element })
                }
            };
            free += gap + (2 * size + 1).max(skew + size).next_multiple_of(SPACING);
            contents.extend(region.clone().map(|region| (region, runs)));
            setting.regions.extend(region);
        }
        contents.iter().try_for_each(|(region, runs)| setting.fill(machine, region, runs))?;
        Ok(setting)
    }

    /// A buffer of plain bytes is shown as an array of what the function accesses through it.
    pub fn guess_elements(&mut self, function: Global, arguments: &[String]) {
        for (&arg, text) in self.module.args(function).iter().zip(arguments) {
            let is_integer = self.module.types.is_int(self.module.type_of(arg));
            self.has_addresses_in_integers |= is_integer && self.address(text.trim()).is_some();
            let region =
                self.regions.iter_mut().find(|region| region.name == text.trim() && region.element == Type::I8);
            if let Some((region, element)) = region.zip(accessed_type(self.module, arg))
                && region.size.is_multiple_of(self.module.types.alloc_size(element))
            {
                region.element = element;
            }
        }
    }

    pub fn arguments(&self, function: Global, texts: &[String]) -> Result<Vec<Datum>, Error> {
        let (module, args) = (self.module, self.module.args(function));
        if args.len() != texts.len() {
            return Err(Error::request(format!("{} takes {} arguments here", module.show(function), args.len())));
        }
        let mut arguments = Vec::new();
        for (&arg, text) in args.iter().zip(texts) {
            let ty = module.type_of(arg);
            // One that is `undef` has no uses left. Like poison, it breaks `noundef`.
            arguments.push(match text.trim() {
                "undef" => Datum::build(&module.types, ty, &mut |_| None),
                text => self.value(ty, text, &module.show(arg))?,
            });
        }
        Ok(arguments)
    }

    /// `what` names it in a message.
    pub fn value(&self, ty: Type, text: &str, what: &str) -> Result<Datum, Error> {
        let mut scalars =
            text.split(',').map(|scalar| scalar.trim_matches(|c: char| c.is_whitespace() || "{}".contains(c)));
        self.assemble(ty, &mut scalars).filter(|_| scalars.next().is_none()).ok_or_else(|| {
            let advice = match Scalar::of(&self.module.types, ty) {
                _ if self.module.types.is_ptr(ty) => "write `null`, or a buffer's name such as `A` or `A+8`",
                Some(_) => "write a number that fits it, or a buffer's name",
                None => "write all its numbers in braces",
            };
            Error::request(format!("`{text}` is no `{}` for {what}: {advice}", self.module.show_type(ty)))
        })
    }

    /// The reader limits how deep types nest.
    fn assemble(&self, ty: Type, scalars: &mut dyn Iterator<Item = &str>) -> Option<Datum> {
        let types = &self.module.types;
        let Some(kind) = Scalar::of(types, ty) else {
            let members = (0..types.member_count(ty)?).map(|index| self.assemble(types.member(ty, index)?, scalars));
            return members.collect::<Option<_>>().map(Datum::Aggregate);
        };
        let text = scalars.next()?;
        let raw = || Some(Pointer::from_address(read_scalar(self.module, Type::I64, text)?.as_bits()?.low_u64()));
        match self.address(text).or_else(|| raw().filter(|_| types.is_ptr(ty))) {
            Some(pointer) if types.is_ptr(ty) => Some(pointer.into()),
            Some(pointer) if types.is_int(ty) => Some(Datum::int(kind.width(), pointer.address)),
            _ => read_scalar(self.module, ty, text),
        }
    }

    /// An address within a buffer, or just past it, as it would be typed.
    pub fn name_of(&self, address: u64) -> Option<String> {
        let offset = |region: &Region| address.wrapping_sub(region.start.address);
        let region = self.regions.iter().find(|region| offset(region) <= region.size)?;
        Some(with_offset(&region.name, offset(region)))
    }

    pub fn address(&self, text: &str) -> Option<Pointer> {
        let start = |name: &str| match name.starts_with('@') {
            true => self.globals.get(&self.module.find_global(name)?).copied(),
            false => self.regions.iter().find(|region| region.name == name).map(|region| region.start),
        };
        start(text).or_else(|| {
            let (name, offset) = text.split_at(text.rfind(['+', '-'])?);
            let (start, offset) = (start(name.trim())?, offset.replace(' ', "").parse::<i64>().ok()?);
            Some(Pointer { address: start.address.wrapping_add_signed(offset), ..start })
        })
    }

    fn fill(&self, machine: &mut Machine, region: &Region, runs: &[Run]) -> Result<(), Error> {
        let (types, memory, mut at) = (&self.module.types, machine.memory_mut(), region.start);
        let what = format!("buffer {}", region.name);
        let fault = |stop: liftlab_exec::Stop| Error::request(format!("{what}: {}", stop.reason));
        for run in runs {
            match *run {
                Run::Text(text) => memory.write_data(at, &[text.as_bytes(), &[0]].concat()).map_err(fault)?,
                Run::Zeros(count) => memory.write_data(at, &vec![0; count as usize]).map_err(fault)?,
                Run::Elements(ty, ref texts) => {
                    let size = types.alloc_size(ty);
                    for (&text, index) in texts.iter().zip(0..) {
                        let written = match text {
                            "undef" => memory.write(at.plus(index * size), &vec![Byte::Uninitialized; size as usize]),
                            _ => memory.store(types, at.plus(index * size), ty, &self.value(ty, text, &what)?),
                        };
                        written.map_err(fault)?;
                    }
                }
            }
            at = at.plus(run.size(self.module));
        }
        Ok(())
    }
}

impl Run<'_> {
    fn size(&self, module: &Module) -> u64 {
        match self {
            Run::Text(text) => text.len() as u64 + 1,
            Run::Zeros(count) => *count,
            Run::Elements(ty, texts) => module.types.alloc_size(*ty) * texts.len() as u64,
        }
    }
}

pub(super) fn with_offset(name: &str, offset: u64) -> String {
    if offset == 0 { name.to_owned() } else { format!("{name}{:+}", offset as i64) }
}

/// The first type that is named, if a whole number of them fill the buffer.
fn element_of(runs: &[Run], size: u64, module: &Module) -> Type {
    let first = runs.iter().find_map(|run| if let Run::Elements(ty, _) = run { Some(*ty) } else { None });
    first.filter(|&ty| size.is_multiple_of(module.types.alloc_size(ty))).unwrap_or(Type::I8)
}

fn read_runs<'a>(module: &Module, mut text: &'a str) -> Result<Vec<Run<'a>>, String> {
    const FORMS: &str = "write `i32: 1, 2, 3`, `zeros: 64` or `text: hello`, with `;` between them";
    let mut runs = Vec::new();
    while !text.trim().is_empty() {
        let (kind, rest) = text.split_once(':').ok_or(FORMS)?;
        let (list, after) = rest.split_once(';').filter(|_| kind.trim() != "text").unwrap_or((rest, ""));
        runs.push(match kind.trim() {
            "text" => Run::Text(list.strip_prefix(' ').unwrap_or(list)),
            "zeros" => Run::Zeros(list.trim().parse().map_err(|_| format!("`{}` is no number of bytes", list.trim()))?),
            kind => {
                let ty = ELEMENTS.into_iter().chain([Type::PTR]).find(|&ty| module.show_type(ty) == kind);
                let elements = list.split([',', ' ', '\t', '\n']).filter(|element| !element.is_empty()).collect();
                Run::Elements(ty.ok_or_else(|| format!("`{kind}` is no type of elements: {FORMS}"))?, elements)
            }
        });
        text = after;
    }
    Ok(runs)
}
