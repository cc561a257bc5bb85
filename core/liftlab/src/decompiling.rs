//! IR as C, and the claim that the C means the same.

use liftlab_decompile::{Decompiled, Extent, decompile};
use liftlab_ir::annotations::{Meaning, Travel};
use liftlab_ir::{
    Attribute, Editor, Flags, Global, InputLocation, Inst, Map, Module, Numbering, Op, Printer, Token, Value,
};

use crate::protocol::{Claim, Judgement, Outcome, Remark, Verdict};
use crate::{Error, Passes, Program, Trace, passes};

/// A module as one C file that compiles alone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CFile {
    pub text: String,
    /// One for each function or variable that is left out, because C cannot say it.
    pub refusals: Vec<Remark>,
}

impl CFile {
    pub(crate) fn of(module: &Module) -> Self {
        let decompiled = decompile(module, Extent::Module);
        let remark = |refusal: &liftlab_decompile::Refusal| {
            let subject = refusal.global.map_or_else(|| "something".to_owned(), |global| module.show(global));
            Remark::new("c", Outcome::Declined, &format!("{subject} is left out: {}", refusal.reason))
        };
        CFile { text: decompiled.text(), refusals: decompiled.refusals.iter().map(remark).collect() }
    }
}

impl Program {
    /// The IR as C.
    pub fn to_c(&self) -> CFile {
        CFile::of(self.module())
    }

    /// The claim that a function's C, compiled by liftlab's own front end, refines the function.
    pub fn claim_of_c(&self, function: &str) -> Result<Claim, Error> {
        Ok(claim(self.module(), passes::require_function(self.module(), function)?))
    }
}

impl Trace {
    /// The IR of the current step as C.
    pub fn to_c(&mut self) -> Result<CFile, Error> {
        let place = self.place();
        Ok(CFile::of(self.history.module_after(place)?))
    }
}

pub(crate) fn settled(name: &str, verdict: Verdict, why: &str) -> Claim {
    Claim::Settled(Box::new(Judgement::new(name, verdict, why)))
}

/// The target is the C as the front end compiles it, after `mem2reg`. The source is the function itself.
pub(crate) fn claim(module: &Module, function: Global) -> Claim {
    let name = passes::function_name(module, function);
    let decompiled = decompile(module, Extent::Alone(function));
    if let Some(refusal) = decompiled.refusals.first() {
        return settled(&name, Verdict::NotApplicable, &format!("There is no C to check: {}.", refusal.reason));
    }
    let layout = module.layout();
    let is_windows = module.triple().is_some_and(|triple| triple.contains("windows"));
    if layout.pointer_bits(0) != 64 || layout.is_big_endian() || is_windows {
        let why = "The C is not checked: the front end compiles only for little-endian machines with a 64-bit `long`.";
        return settled(&name, Verdict::Unknown, why);
    }
    let texts =
        source_text(module, function).and_then(|source| Ok((source, target_text(module, function, &decompiled)?)));
    match texts {
        Ok((source, target)) => Claim::Bare { source, target, function: Some(name) },
        Err(error) => settled(
            &name,
            Verdict::Unknown,
            &format!("The C is not checked, since it cannot be compiled here: {error}"),
        ),
    }
}

fn source_text(module: &Module, function: Global) -> Result<String, Error> {
    let text = Printer::new(module, Numbering::Stable).function_alone(function).text;
    let parsed = crate::input::read_ir(&text).map_err(|fault| Error::in_text(&fault, "IR", &text))?;
    let mut edit = Editor::new(parsed.module);
    forget_code_generation(&mut edit);
    // C has no way to pass poison.
    let own = passes::require_function(&edit, &module.show(function))?;
    let sets = edit.function(own).attributes.params.clone();
    let sets = sets.into_iter().map(|set| edit.with_attribute(set, Attribute::flag("noundef"))).collect();
    edit.update_global(own, |data| data.as_function_mut().expect("it is a function").attributes.params = sets);
    Ok(Printer::new(&edit, Numbering::Stable).module().text)
}

fn target_text(module: &Module, function: Global, decompiled: &Decompiled) -> Result<String, Error> {
    let text = decompiled.text();
    let parsed = liftlab_c::compile("view.c", &text, &liftlab_c::Setting::default())
        .map_err(|mistakes| Error::in_c(&mistakes, &text))?;
    let mut edit = Editor::new(parsed.module);
    for (global, name) in &decompiled.renamed {
        if let Some(compiled) = edit.find_global(name) {
            edit.set_name(compiled, module.name_text(*global));
        }
    }
    let own = passes::require_function(&edit, &module.show(function))?;
    let variables = mark_variables(&mut edit, own, decompiled);
    for invocation in Passes::default().parse("mem2reg")? {
        passes::run(&mut edit, &invocation, &[], false)?;
    }
    take_names(&mut edit, own, module, decompiled, &variables);
    forget_code_generation(&mut edit);
    // If the IR's addresses may wrap, so may the C's, as its first line says.
    let may_wrap = |inst: Inst| matches!(module.op(inst), Op::Gep(_)) && !module.flags(inst).contains(Flags::INBOUNDS);
    if module.body(function).any(may_wrap) {
        for inst in edit.body(own).filter(|&inst| matches!(edit.op(inst), Op::Gep(_))).collect::<Vec<_>>() {
            edit.set_flags(inst, Flags::empty());
        }
    }
    // The C has only types that both machines lay out alike.
    let compiled = Printer::new(&edit, Numbering::Stable).module().text;
    let mut target = format!("target datalayout = \"{}\"\n", module.layout().text());
    target.extend(compiled.split_inclusive('\n').filter(|line| !line.starts_with("target ")));
    Ok(target)
}

/// Takes away what only steers a code generator, which C leaves to its compiler.
fn forget_code_generation(edit: &mut Editor) {
    for global in edit.globals().to_vec() {
        let Some(function) = edit.global(global).as_function() else { continue };
        let matters = |attribute: &&Attribute| {
            let treatment = attribute.treatment(edit);
            !matches!(treatment.meaning, Meaning::Inert | Meaning::Safeguard) && treatment.travel != Travel::Needed
        };
        let kept: Vec<Attribute> =
            edit.attributes(function.attributes.function).iter().filter(matters).cloned().collect();
        let kept = edit.make_attributes(&kept);
        edit.update_global(global, |data| data.as_function_mut().expect("it is a function").attributes.function = kept);
    }
}

/// The line of the C that an instruction was compiled from, from 0.
fn line_of(module: &Module, inst: Inst) -> Option<usize> {
    let InputLocation::Compiled { line, .. } = module.origin(inst).place else { return None };
    (line as usize).checked_sub(1)
}

/// Calls each variable's `alloca` by a number, which `mem2reg` hands on to its phis. Gives the values that they stand for.
fn mark_variables(edit: &mut Editor, function: Global, decompiled: &Decompiled) -> Map<String, Value> {
    let mut values = Map::default();
    for inst in edit.body(function).filter(|&inst| matches!(edit.op(inst), Op::Alloca { .. })).collect::<Vec<_>>() {
        let Some(line) = line_of(edit, inst).and_then(|line| decompiled.lines.get(line)) else { continue };
        let name = edit.origin(inst).variable.map_or(edit.name_text(inst), |variable| edit.text(variable));
        let is_its_name = |span: &&liftlab_ir::Span| name.starts_with(&line.text[span.range.clone()]);
        let definitions = line.spans.iter().filter(|span| matches!(span.token, Token::Definition(Value::Inst(_))));
        if let Some(Token::Definition(value)) =
            definitions.filter(is_its_name).max_by_key(|span| span.range.len()).map(|span| span.token)
        {
            let mark = format!("variable{}", values.len());
            edit.set_name(inst, &mark);
            values.insert(mark, value);
        }
    }
    values
}

/// The checker guesses that namesakes correspond, and proves each guess. So the loops' headers and their phis get the names
/// that they have in the IR, and nothing else keeps a name that it might share by chance.
fn take_names(
    edit: &mut Editor,
    function: Global,
    module: &Module,
    decompiled: &Decompiled,
    variables: &Map<String, Value>,
) {
    let dominators = liftlab_ir::DomTree::new(edit, function);
    let headers = liftlab_analysis::cycle_headers(edit, &dominators);
    let in_order: Vec<_> = edit.blocks(function).filter(|block| headers.contains(block)).collect();
    let originals: Vec<_> = decompiled.lines.iter().filter_map(|line| line.header).collect();
    let mut namesakes: Vec<(Value, Value)> = Vec::new();
    if in_order.len() == originals.len() {
        for (header, original) in in_order.into_iter().zip(originals) {
            namesakes.push((header.into(), original.into()));
            for phi in edit.phis(header) {
                let value = variables.get(edit.name_text(phi).split('.').next().unwrap_or_default());
                let is_there = |value: &&Value| value.as_inst().is_some_and(|inst| module.block_of(inst) == original);
                namesakes.extend(value.filter(is_there).map(|&value| (phi.into(), value)));
            }
        }
    }
    for value in edit.locals(function).filter(|&value| !edit.name_text(value).is_empty()).collect::<Vec<_>>() {
        let name = format!("c.{}", edit.name_text(value));
        edit.set_name(value, &name);
    }
    for (value, original) in namesakes {
        if !module.name_text(original).is_empty() {
            edit.set_name(value, module.name_text(original));
        }
    }
}
