//! Calls that are the same as simpler ones. Each side is simplified as far as it goes, so both come to one form.
//!
//! | The call | Is | If |
//! |---|---|---|
//! | `printf`, `fprintf`, `puts`, `fputs` | `putchar`, `puts`, `fputc`, `fputs`, `fwrite` or nothing | It only prints a text or a character, and its result is not used |
//! | `strlen`, `strcpy` | A number, a `memcpy` | The text is a constant |
//! | `memcmp` | `bcmp` | Its result is only compared with zero |

use std::rc::Rc;

use liftlab_ir::{
    Align, Attribute, ConstData, Editor, Flags, Global, GlobalData, GlobalKind, Inst, IntPredicate, Linkage, Map,
    Module, Op, OrderedSet, Type, TypeData, Value,
};

use super::facts::Facts;
use super::{Reserved, library_calls};

struct Simplifier<'a> {
    edit: &'a mut Editor,
    reserved: &'a Reserved,
    /// For each function that has come up, what is known of it. Its declaration has been given that.
    facts: Map<Global, Option<Rc<Facts>>>,
    /// The one constant for each text.
    texts: Map<Vec<u8>, Global>,
}

/// What a call prints.
enum Output {
    Text(Vec<u8>),
    Character(Value),
    String(Value),
    Line(Value),
}

/// With `looks_into_strlen`, each `strlen` is also told to be zero just if its first byte is.
pub(super) fn simplify(edit: &mut Editor, bodies: &OrderedSet<Global>, reserved: &Reserved, looks_into_strlen: bool) {
    let mut pending = library_calls(edit, bodies);
    let mut simplifier = Simplifier { edit, reserved, facts: Map::default(), texts: Map::default() };
    while let Some((inst, callee)) = pending.pop() {
        let Some(facts) = simplifier.facts_of(callee) else { continue };
        facts.describe_call(simplifier.edit, inst);
        simplifier.share_texts(inst, &facts);
        if facts.say_all_of(simplifier.edit, inst) {
            pending.extend(simplifier.simplify(inst, callee, looks_into_strlen));
        }
    }
}

/// The characters of a constant that is one string and no more.
fn text(module: &Module, pointer: Value) -> Option<Vec<u8>> {
    let contents = module.global(pointer.as_global()?).constant_contents()?;
    match module.as_constant(contents)? {
        ConstData::Bytes(bytes) => bytes.strip_suffix(&[0]).filter(|text| !text.contains(&0)).map(<[u8]>::to_vec),
        ConstData::Zero if module.types.alloc_size(module.type_of(contents)) == 1 => Some(Vec::new()),
        _ => None,
    }
}

/// What a format prints with its arguments, if that is simple.
fn formatted(module: &Module, format: Value, rest: &[Value]) -> Option<Output> {
    match (&text(module, format)?[..], rest) {
        (plain, []) if !plain.contains(&b'%') => Some(Output::Text(plain.to_vec())),
        (b"%c", &[character]) if module.type_of(character) == Type::I32 => Some(Output::Character(character)),
        (b"%s", &[string]) if module.type_of(string) == Type::PTR => {
            Some(text(module, string).map_or(Output::String(string), Output::Text))
        }
        (b"%s\n", &[string]) if module.type_of(string) == Type::PTR => Some(Output::Line(string)),
        _ => None,
    }
}

fn is_zero_test(module: &Module, inst: Inst) -> bool {
    matches!(module.op(inst), Op::ICmp(IntPredicate::Eq | IntPredicate::Ne))
        && !module.flags(inst).intersects(Flags::POISONING)
        && module.as_int(module.operands(inst)[1]).is_some_and(|number| number.is_zero())
}

impl Simplifier<'_> {
    fn facts_of(&mut self, function: Global) -> Option<Rc<Facts>> {
        let known = self.facts.entry(function).or_insert_with(|| {
            let facts = self.reserved.facts(self.edit, function)?;
            facts.describe(self.edit, function);
            Some(facts.into())
        });
        known.clone()
    }

    /// A function that ignores where a text is cannot tell two equal ones apart.
    fn share_texts(&mut self, inst: Inst, facts: &Facts) {
        let call = self.edit.as_call(inst).expect("it is a call");
        let mut found = Vec::new();
        for (index, &argument) in call.arguments.iter().enumerate() {
            if facts.ignores_address(index) && call.argument_attribute(index, "align").is_none() {
                found.extend(text(self.edit, argument).map(|characters| (index, characters)));
            }
        }
        for (index, characters) in found {
            let constant = self.constant(&characters);
            self.edit.set_operand(inst, 1 + index, constant);
        }
    }

    /// It is named for its characters, so that both sides have the same.
    fn constant(&mut self, characters: &[u8]) -> Value {
        let edit = &mut *self.edit;
        let known = self.texts.entry(characters.to_vec()).or_insert_with(|| {
            let bytes = [characters, &[0]].concat();
            let ty = edit.make_type(TypeData::Array { element: Type::I8, length: bytes.len() as u64 });
            let initializer = Some(edit.make_constant(ty, ConstData::Bytes(bytes.into())));
            let attributes = Default::default();
            let kind = GlobalKind::Variable { constant: true, externally_initialized: false, initializer, attributes };
            let data = GlobalData {
                linkage: Linkage::Private,
                unnamed_addr: Some("unnamed_addr"),
                ..GlobalData::new(ty, kind)
            };
            edit.add_global(&format!("text {}", characters.escape_ascii()), data)
        });
        (*known).into()
    }

    fn size(&mut self, bytes: usize) -> Value {
        let ty = self.edit.int_type(self.edit.layout().pointer_bits(0));
        self.edit.int(ty, bytes as i64)
    }

    /// Gives the call that has taken its place, if there is one.
    fn simplify(&mut self, inst: Inst, callee: Global, looks_into_strlen: bool) -> Option<(Inst, Global)> {
        let (name, arguments) = (self.edit.name_text(callee).to_owned(), self.edit.operands(inst)[1..].to_vec());
        let (output, stream) = match (name.as_str(), &arguments[..]) {
            ("strlen", &[string]) => {
                self.measure(inst, string, looks_into_strlen);
                return None;
            }
            ("strcpy", &[to, from]) => {
                self.copy(inst, to, from);
                return None;
            }
            ("memcmp", _) => return self.compare(inst),
            _ if self.edit.is_used(inst) => return None,
            ("printf", &[format, ref rest @ ..]) => (formatted(self.edit, format, rest)?, None),
            ("fprintf", &[stream, format, ref rest @ ..]) => (formatted(self.edit, format, rest)?, Some(stream)),
            ("fputs", &[string, stream]) => (Output::Text(text(self.edit, string)?), Some(stream)),
            ("puts", &[string]) if text(self.edit, string)?.is_empty() => (Output::Text(b"\n".to_vec()), None),
            _ => return None,
        };
        self.print(inst, output, stream)
    }

    fn print(&mut self, inst: Inst, mut output: Output, stream: Option<Value>) -> Option<(Inst, Global)> {
        if let Output::Text(characters) = &output
            && let [only] = characters[..]
        {
            output = Output::Character(self.edit.int(Type::I32, only.into()));
        }
        let (name, arguments) = match (output, stream) {
            (Output::Character(character), None) => ("putchar", vec![character]),
            (Output::Character(character), Some(stream)) => ("fputc", vec![character, stream]),
            (Output::Line(string), None) => ("puts", vec![string]),
            (Output::String(string), Some(stream)) => ("fputs", vec![string, stream]),
            (Output::Text(characters), None) if characters.is_empty() => {
                self.edit.erase(inst);
                return None;
            }
            (Output::Text(characters), None) => ("puts", vec![self.constant(characters.strip_suffix(b"\n")?)]),
            (Output::Text(characters), Some(stream)) if !characters.is_empty() => {
                ("fwrite", vec![self.constant(&characters), self.size(characters.len()), self.size(1), stream])
            }
            _ => return None,
        };
        let result = if name == "fwrite" { self.edit.type_of(arguments[1]) } else { Type::I32 };
        let types: Vec<Type> = arguments.iter().map(|&argument| self.edit.type_of(argument)).collect();
        let signature = self.edit.function_type(result, &types);
        let function = self.declare(name, signature)?;
        let call = self.edit.before(inst).named(name).call_pointer(signature, function.into(), &arguments);
        let flags = self.edit.flags(inst);
        self.edit.set_flags(call, flags);
        self.edit.erase(inst);
        Some((call, function))
    }

    /// `None` if the name is the program's own.
    fn declare(&mut self, name: &str, signature: Type) -> Option<Global> {
        let function = self.edit.declare(name, signature);
        let facts = self.facts_of(function)?;
        if facts.say_all_of_declaration(self.edit, function) { Some(function) } else { None }
    }

    fn compare(&mut self, inst: Inst) -> Option<(Inst, Global)> {
        if !self.edit.users(inst).all(|user| is_zero_test(self.edit, user)) {
            return None;
        }
        let call = self.edit.as_call(inst).expect("it is a call");
        let mut site = call.site.clone();
        // The other declaration may lack these.
        let is_noundef: Vec<bool> = (0..3).map(|index| call.argument_attribute(index, "noundef").is_some()).collect();
        let function = self.declare("bcmp", site.signature)?;
        for (set, is_noundef) in site.attributes.params.iter_mut().zip(is_noundef) {
            if is_noundef {
                *set = self.edit.with_attribute(*set, Attribute::flag("noundef"));
            }
        }
        let site = self.edit.make_call_site(site);
        self.edit.set_op(inst, Op::Call(site));
        self.edit.set_operand(inst, 0, function);
        Some((inst, function))
    }

    fn measure(&mut self, inst: Inst, string: Value, looks_into: bool) {
        if let Some(characters) = text(self.edit, string) {
            let length = self.size(characters.len());
            self.edit.replace(inst, length);
        } else if looks_into {
            let users: Vec<Inst> = self.edit.users(inst).collect();
            let (zero, one) = (self.size(0), self.size(1));
            let next = self.edit.next_inst(inst).expect("a call ends no block");
            let mut build = self.edit.before(next);
            let first = build.load(Type::I8, string, Align::ONE);
            let is_empty = build.icmp_with(IntPredicate::Eq, first, 0);
            let says_empty = build.icmp(IntPredicate::Eq, inst.into(), zero);
            let positive = build.select(says_empty, one, inst.into());
            let length = build.select(is_empty, zero, positive);
            self.edit.replace_uses_if(inst, length, |_, at| users.contains(&at.user));
        }
    }

    fn copy(&mut self, inst: Inst, to: Value, from: Value) {
        let Some(characters) = text(self.edit, from) else { return };
        let arguments = [to, from, self.size(characters.len() + 1), self.edit.bool(false)];
        let (call, flags) = (call_intrinsic(self.edit, "memcpy", &arguments, inst), self.edit.flags(inst));
        self.edit.set_flags(call, flags);
        self.edit.replace(inst, to);
    }
}

/// The declaration is always a new one, so that it is not whatever the module declares under that name.
pub(super) fn call_intrinsic(edit: &mut Editor, name: &str, arguments: &[Value], before: Inst) -> Inst {
    let types: Vec<Type> = arguments.iter().map(|&argument| edit.type_of(argument)).collect();
    let signature = edit.function_type(Type::VOID, &types);
    let function = edit.add_function(&format!("llvm.{name}.library"), signature, &[]);
    edit.before(before).call(function, arguments)
}
