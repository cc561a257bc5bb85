//! What the functions of the C library are known to do, as attributes.
//!
//! To write a true attribute changes no meaning, and nor does it to leave out one that follows from it. What else a
//! declaration or a call has stays, and is compared as ever.

use liftlab_ir::annotations::{Meaning, treatment};
use liftlab_ir::{
    Attribute, AttributeSet, AttributeValue, Attributes, ConstData, Editor, Flags, Global, Inst, Linkage,
    MemoryEffects, Module, Op, Type, Value,
};

use crate::shown::captures::is_only_accessed;

/// The words in capitals that the table uses. Each may use those after it.
const SHORTHANDS: &[(&str, &str)] = &[
    ("STRING", "ptr noundef nonnull dereferenceable(1)"),
    ("TEXT", "ptr noundef nonnull dereferenceable(1) readonly UNKEPT"),
    ("FILE", "ptr noundef UNKEPT"),
    ("UNKEPT", "captures(none)"),
    ("READS", "ENDS memory(argmem: read)"),
    ("WRITES", "ENDS memory(argmem: readwrite)"),
    ("ERRNO", "ENDS memory(errnomem: write)"),
    ("ENDS", "mustprogress nocallback nofree nounwind willreturn"),
    ("STREAMS", "nofree nounwind"),
    ("HEAP", "mustprogress nounwind willreturn"),
];

/// `SIZE` is `size_t`, and `REAL` is `double`, or `float` for the name with an `f` after it.
#[rustfmt::skip]
const TABLE: &[(&str, &str)] = &[
    ("strlen", "SIZE @f(STRING UNKEPT) READS"),
    ("strnlen", "SIZE @f(ptr UNKEPT, SIZE) READS"),
    ("strchr strrchr", "ptr @f(STRING, i32) READS"),
    ("strstr strpbrk", "ptr @f(STRING, STRING UNKEPT) READS"),
    ("strspn strcspn", "SIZE @f(STRING UNKEPT, STRING UNKEPT) READS"),
    ("strcmp", "i32 @f(STRING UNKEPT, STRING UNKEPT) READS"),
    ("strncmp memcmp bcmp", "i32 @f(ptr UNKEPT, ptr UNKEPT, SIZE) READS"),
    ("memchr memrchr", "ptr @f(ptr, i32, SIZE) READS"),
    ("strcpy", "ptr @f(STRING noalias returned writeonly, TEXT noalias) WRITES"),
    ("stpcpy", "ptr @f(STRING noalias writeonly, TEXT noalias) WRITES"),
    ("strcat", "ptr @f(STRING noalias returned, TEXT noalias) WRITES"),
    ("strncpy", "ptr @f(ptr noalias returned writeonly, ptr noalias readonly UNKEPT, SIZE) WRITES"),
    ("strncat", "ptr @f(STRING noalias returned, ptr noalias readonly UNKEPT, SIZE) WRITES"),
    ("strcasecmp", "i32 @f(STRING UNKEPT, STRING UNKEPT) ENDS memory(read)"),
    ("strncasecmp", "i32 @f(ptr UNKEPT, ptr UNKEPT, SIZE) ENDS memory(read)"),
    ("atoi", "i32 @f(STRING UNKEPT) ENDS memory(read)"),
    ("atol", "SIZE @f(STRING UNKEPT) ENDS memory(read)"),
    ("atof", "double @f(STRING UNKEPT) ENDS memory(read)"),
    ("strtol strtoul", "SIZE @f(STRING readonly, ptr UNKEPT, i32) ENDS"),
    ("strtoll strtoull", "i64 @f(STRING readonly, ptr UNKEPT, i32) ENDS"),
    ("strtod", "double @f(STRING readonly, ptr UNKEPT) ENDS"),
    ("qsort", "void @f(ptr noundef, SIZE noundef, SIZE noundef, ptr noundef UNKEPT) nofree"),
    ("exit", "void @f(i32) nofree noreturn"),
    ("abort", "void @f() nofree noreturn nounwind"),

    ("malloc", r#"noalias noundef ptr @f(SIZE noundef) HEAP nofree allockind("alloc,uninitialized") allocsize(0)
        memory(inaccessiblemem: readwrite)"#),
    ("calloc", r#"noalias noundef ptr @f(SIZE noundef, SIZE noundef) HEAP nofree allockind("alloc,zeroed")
        allocsize(0,1) memory(inaccessiblemem: readwrite)"#),
    ("realloc", r#"noalias noundef ptr @f(ptr allocptr UNKEPT, SIZE noundef) HEAP allockind("realloc") allocsize(1)
        memory(argmem: readwrite, inaccessiblemem: readwrite)"#),
    ("free", r#"void @f(ptr allocptr noundef UNKEPT) HEAP allockind("free")
        memory(argmem: readwrite, inaccessiblemem: readwrite)"#),
    ("strdup", "noalias ptr @f(TEXT) HEAP nofree memory(argmem: readwrite, inaccessiblemem: readwrite)"),

    ("printf scanf __isoc99_scanf", "noundef i32 @f(TEXT, ...) STREAMS"),
    ("fprintf fscanf __isoc99_fscanf", "noundef i32 @f(FILE, TEXT, ...) STREAMS"),
    ("sscanf __isoc99_sscanf", "noundef i32 @f(TEXT, TEXT, ...) STREAMS"),
    ("sprintf", "noundef i32 @f(STRING noalias writeonly UNKEPT, TEXT, ...) STREAMS"),
    ("snprintf", "noundef i32 @f(ptr noalias noundef writeonly UNKEPT, SIZE noundef, TEXT, ...) STREAMS"),
    ("puts", "noundef i32 @f(TEXT) STREAMS"),
    ("perror", "void @f(ptr noundef readonly UNKEPT) STREAMS"),
    ("putchar", "noundef i32 @f(i32 noundef) STREAMS"),
    ("getchar", "noundef i32 @f() STREAMS"),
    ("fputs", "noundef i32 @f(TEXT, FILE) STREAMS"),
    ("fputc putc ungetc", "noundef i32 @f(i32 noundef, FILE) STREAMS"),
    ("fgetc getc fclose fflush feof", "noundef i32 @f(FILE) STREAMS"),
    ("fgets", "noundef ptr @f(ptr noundef writeonly, i32 noundef, FILE) STREAMS"),
    ("fwrite", "noundef SIZE @f(ptr noundef readonly UNKEPT, SIZE noundef, SIZE noundef, FILE) STREAMS"),
    ("fread", "noundef SIZE @f(ptr noundef writeonly UNKEPT, SIZE noundef, SIZE noundef, FILE) STREAMS"),
    ("fopen", "noalias noundef ptr @f(TEXT, TEXT) STREAMS"),
    ("fseek", "noundef i32 @f(FILE, SIZE noundef, i32 noundef) STREAMS"),
    ("ftell", "noundef SIZE @f(FILE) STREAMS"),

    ("sqrt sin cos tan asin acos atan sinh cosh tanh exp exp2 expm1 log log2 log10 log1p", "REAL @f(REAL) ERRNO"),
    ("pow fmod atan2 hypot", "REAL @f(REAL, REAL) ERRNO"),
    ("ldexp", "REAL @f(REAL, i32) ERRNO"),
];

/// No allocation that a constant asks for is taken to be larger.
const MAX_BYTES: u64 = 1 << 28;

/// The attributes of one function: its own, its result's, and then each parameter's.
pub(super) struct Facts(Vec<Vec<Attribute>>);

/// The declaration, and the type that is its `REAL`.
fn row(name: &str) -> Option<(&'static str, &'static str)> {
    let find = |name: &str| TABLE.iter().find(|row| row.0.split(' ').any(|known| known == name)).map(|row| row.1);
    let of_floats = || find(name.strip_suffix('f')?).filter(|text| text.starts_with("REAL"));
    find(name).map(|text| (text, "double")).or_else(|| Some((of_floats()?, "float")))
}

pub(super) fn has_row(name: &str) -> bool {
    row(name).is_some()
}

impl Facts {
    /// `None` unless it is declared as the library's is.
    pub fn of(module: &Module, function: Global) -> Option<Facts> {
        let (data, (text, real)) = (module.global(function), row(module.name_text(function))?);
        let header = data.as_function()?;
        let is_ordinary = data.linkage == Linkage::External && header.convention.is_none();
        if module.has_body(function) || !is_ordinary || module.has_attribute(header.attributes.function, "nobuiltin") {
            return None;
        }
        let size = format!("i{}", module.layout().pointer_bits(0));
        let mut text = format!("declare {text}").replace("SIZE", &size).replace("REAL", real);
        for (short, long) in SHORTHANDS {
            text = text.replace(short, long);
        }
        let known = liftlab_ir::read(&text).ok()?.module;
        let model = known.find_global("f")?;
        if known.show_type(known.global(model).ty) != module.show_type(data.ty) {
            return None;
        }
        let attributes = &known.function(model).attributes;
        let sets = [attributes.function, attributes.result].into_iter().chain(attributes.params.iter().copied());
        Some(Facts(sets.map(|set| known.attributes(set).to_vec()).collect()))
    }

    /// Gives a declaration these attributes, and takes off those that then say nothing.
    pub fn describe(&self, edit: &mut Editor, function: Global) {
        let mut attributes = edit.function(function).attributes.clone();
        let sets = [&mut attributes.function, &mut attributes.result].into_iter().chain(&mut attributes.params);
        let is_of_heap = ["malloc", "calloc", "realloc", "free", "strdup"].contains(&edit.name_text(function));
        let has_family = is_of_heap && edit.quoted_attribute(function, "alloc-family") == Some("malloc");
        for (set, facts) in sets.zip(&self.0) {
            let mut rest = beyond(edit, *set, facts);
            // How the library was compiled is nothing to its callers.
            rest.retain(|attribute| match &*attribute.key(edit) {
                "\"target-cpu\"" | "\"target-features\"" => false,
                "\"alloc-family\"" => !has_family,
                _ => true,
            });
            *set = joined(edit, rest, facts);
        }
        let is_only_called = is_only_accessed(edit, function);
        edit.update_global(function, |data| {
            data.as_function_mut().expect("it is a function").attributes = attributes;
            if is_only_called {
                data.unnamed_addr = None;
            }
        });
    }

    /// Leaves a call with the attributes that its arguments show, and with those that do not follow from the facts.
    pub fn describe_call(&self, edit: &mut Editor, inst: Inst) {
        let call = edit.as_call(inst).expect("it is a call");
        let name = edit.name_text(call.function().expect("it is direct"));
        let (mut site, shown) = (call.site.clone(), shown_by_arguments(edit, name, call.arguments));
        let attributes = &mut site.attributes;
        let sets = [&mut attributes.function, &mut attributes.result].into_iter().chain(&mut attributes.params);
        for (position, set) in sets.enumerate() {
            let own = shown.iter().filter(|entry| entry.0 == position).map(|entry| entry.1.clone());
            let own: Vec<Attribute> = own.collect();
            let rest = beyond(edit, *set, &[self.at(position), &own].concat());
            *set = joined(edit, rest, &own);
        }
        let site = edit.make_call_site(site);
        let op = match edit.op(inst) {
            Op::Call(_) => Op::Call(site),
            Op::Invoke(_) => Op::Invoke(site),
            _ => return,
        };
        edit.set_op(inst, op);
    }

    /// Whether a call and its callee say no more than the facts, but for how values are passed.
    pub fn say_all_of(&self, module: &Module, inst: Inst) -> bool {
        let call = module.as_call(inst).expect("it is a call");
        let callee = call.function().expect("it is direct");
        let is_inert = |kind: &str| treatment(&format!("!{kind}")).meaning == Meaning::Inert;
        let is_plain = matches!(module.op(inst), Op::Call(_))
            && !module.flags(inst).contains(Flags::MUSTTAIL)
            && module.attachments(inst).iter().all(|entry| is_inert(module.text(entry.0)))
            && call.site.bundles.is_empty()
            && call.site.convention.is_none();
        let shown = shown_by_arguments(module, module.name_text(callee), call.arguments);
        is_plain && self.cover(module, &call.site.attributes, &shown) && self.say_all_of_declaration(module, callee)
    }

    pub fn say_all_of_declaration(&self, module: &Module, function: Global) -> bool {
        self.cover(module, &module.function(function).attributes, &[])
    }

    fn cover(&self, module: &Module, attributes: &Attributes, shown: &[(usize, Attribute)]) -> bool {
        let sets = [attributes.function, attributes.result].into_iter().chain(attributes.params.iter().copied());
        sets.enumerate().all(|(position, set)| {
            beyond(module, set, self.at(position)).into_iter().all(|attribute| {
                ["noundef", "signext", "zeroext"].contains(&attribute.name) || shown.contains(&(position, attribute))
            })
        })
    }

    /// Whether the callee neither keeps an argument nor learns where it points.
    pub fn ignores_address(&self, argument: usize) -> bool {
        self.at(FIRST_PARAMETER + argument).contains(&unkept())
    }

    fn at(&self, position: usize) -> &[Attribute] {
        self.0.get(position).map_or(&[], Vec::as_slice)
    }
}

const RESULT: usize = 1;
const FIRST_PARAMETER: usize = 2;

fn unkept() -> Attribute {
    Attribute { name: "captures", value: AttributeValue::Text("none".into()) }
}

/// What follows from a constant argument, each attribute with the position of its set.
fn shown_by_arguments(module: &Module, name: &str, arguments: &[Value]) -> Vec<(usize, Attribute)> {
    let count = |index: usize| module.as_int(arguments[index])?.to_u64().filter(|count| (1..MAX_BYTES).contains(count));
    let sized = |name, bytes| Attribute { name, value: AttributeValue::Number(bytes) };
    let block =
        |bytes: Option<u64>| Vec::from_iter(bytes.map(|bytes| (RESULT, sized("dereferenceable_or_null", bytes))));
    // A function that may stop at the first byte is sure to need only that.
    let bytes = match name {
        "malloc" => return block(count(0)),
        "realloc" => return block(count(1)),
        "calloc" => return block(count(0).zip(count(1)).map(|(a, b)| a * b).filter(|&bytes| bytes < MAX_BYTES)),
        // Only the pointer to the end could keep the text.
        "strtol" | "strtoul" | "strtoll" | "strtoull" | "strtod"
            if module.as_constant(arguments[1]) == Some(&ConstData::Zero) =>
        {
            return vec![(FIRST_PARAMETER, unkept())];
        }
        "memcmp" | "bcmp" => count(2),
        "strncmp" | "memchr" | "memrchr" | "strncpy" | "strncat" => count(2).map(|_| 1),
        "strnlen" | "snprintf" => count(1).map(|_| 1),
        _ => None,
    };
    let mut found = Vec::new();
    for (index, &argument) in arguments.iter().enumerate().take(2) {
        if let Some(bytes) = bytes.filter(|_| module.type_of(argument) == Type::PTR) {
            let all = [Attribute::flag("noundef"), Attribute::flag("nonnull"), sized("dereferenceable", bytes)];
            found.extend(all.map(|attribute| (FIRST_PARAMETER + index, attribute)));
        }
    }
    found
}

/// The attributes of a set that mean something, and do not follow from the facts.
fn beyond(module: &Module, set: AttributeSet, facts: &[Attribute]) -> Vec<Attribute> {
    let says_more = |attribute: &&Attribute| {
        attribute.treatment(module).meaning != Meaning::Inert && !facts.iter().any(|fact| follows(attribute, fact))
    };
    module.attributes(set).iter().filter(says_more).cloned().collect()
}

fn follows(attribute: &Attribute, fact: &Attribute) -> bool {
    match (&attribute.value, &fact.value) {
        _ if attribute.name != fact.name => false,
        (said, known) if said == known => true,
        (AttributeValue::Number(said), AttributeValue::Number(known)) => said <= known,
        // `MemoryEffects` counts `errno` and the target's state to their neighbours, so it cannot weigh a text with those.
        (AttributeValue::Text(said), AttributeValue::Text(known)) if fact.name == "memory" => {
            let is_coarse = !said.contains("errnomem") && !said.contains("target_mem");
            let both = MemoryEffects::parse(said).zip(MemoryEffects::parse(known));
            is_coarse && both.is_some_and(|(said, known)| said.intersect(known) == known)
        }
        _ => *fact == unkept(),
    }
}

/// A set has one attribute of each name, so a fact gives way to one that says something else.
fn joined(edit: &mut Editor, mut rest: Vec<Attribute>, facts: &[Attribute]) -> AttributeSet {
    for fact in facts {
        if rest.iter().all(|other| other.name != fact.name) {
            rest.push(fact.clone());
        }
    }
    edit.make_attributes(&rest)
}
