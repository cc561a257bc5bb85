//! The claim that a function's C refines the function.
//!
//! The C is compiled by the front end. Its variables are then put in registers, as are the function's own, and its loops
//! are rotated where the function's are, so that the checker finds the two in step. Those passes are taken on trust here.
//! Both sides lose what C has no way to say, so the claim is only about callers that pass no poison, and about runs that
//! access nothing at the null address.

use liftlab_decompile::{Decompiled, Extent, decompile};
use liftlab_ir::annotations::{Meaning, Travel};
use liftlab_ir::{
    Attribute, AttributeSet, Attributes, Editor, Flags, Global, Inst, Linkage, Module, Numbering, Op, Printer, Type,
};

use super::namesakes;
use crate::protocol::{Claim, Judgement, Verdict};
use crate::{Error, Passes, passes};

/// A session answers nothing else while it makes a claim, and each loop that it rotates costs it the whole function.
const CHECKED_INSTRUCTIONS: usize = 10_000;

pub(crate) fn settled(name: &str, verdict: Verdict, why: &str) -> Claim {
    Claim::Settled(Box::new(Judgement::new(name, verdict, why)))
}

pub(crate) fn claim(module: &Module, function: Global) -> Claim {
    let name = passes::function_name(module, function);
    if module.body(function).count() > CHECKED_INSTRUCTIONS {
        let why =
            format!("The C is not checked: the function is past the limit of {CHECKED_INSTRUCTIONS} instructions.");
        return settled(&name, Verdict::Unknown, &why);
    }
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

fn run(edit: &mut Editor, pipeline: &str) -> Result<(), Error> {
    for invocation in Passes::default().parse(pipeline)? {
        passes::run(edit, &invocation, &[], false)?;
    }
    Ok(())
}

fn source_text(module: &Module, function: Global) -> Result<String, Error> {
    let text = Printer::new(module, Numbering::Stable).function_alone(function).text;
    let parsed = crate::input::read_ir(&text).map_err(|fault| Error::in_text(&fault, "IR", &text))?;
    let mut edit = Editor::new(parsed.module);
    run(&mut edit, "mem2reg")?;
    forget_what_c_cannot_say(&mut edit);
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
    let variables = namesakes::mark_variables(&mut edit, own, decompiled);
    run(&mut edit, "mem2reg")?;
    for (header, original) in namesakes::headers(&edit, own, decompiled) {
        if namesakes::is_tested_last(module, original) && !namesakes::is_tested_last(&edit, header) {
            let pipeline = format!("loop-rotate<loop={}>", edit.show(header));
            run(&mut edit, &pipeline)?;
        }
    }
    namesakes::take_names(&mut edit, own, module, decompiled, &variables);
    forget_what_c_cannot_say(&mut edit);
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
    target.extend(module.triple().map(|triple| format!("target triple = \"{triple}\"\n")));
    target.extend(compiled.split_inclusive('\n').filter(|line| !line.starts_with("target ")));
    Ok(target)
}

/// Takes away what steers a code generator, and what is promised of callees, which then may do anything.
fn forget_what_c_cannot_say(edit: &mut Editor) {
    for global in edit.globals().to_vec() {
        let mut data = edit.global(global).clone();
        let is_defined = edit.has_body(global);
        if data.linkage != Linkage::Private {
            data.unnamed_addr = None;
        }
        let signature = data.ty;
        if let Some(function) = data.as_function_mut() {
            function.convention = None;
            function.attributes = plain_attributes(edit, &function.attributes, signature, is_defined);
            data.linkage = Linkage::External;
            data.align = None;
        }
        edit.update_global(global, |old| *old = data);
        for inst in edit.body(global).collect::<Vec<_>>() {
            let Some(call) = edit.as_call(inst).filter(|call| call.intrinsic().is_none()) else { continue };
            let mut site = call.site.clone();
            site.convention = None;
            site.attributes = plain_attributes(edit, &site.attributes, site.signature, false);
            let site = edit.make_call_site(site);
            edit.set_op(inst, Op::Call(site));
        }
    }
}

fn plain_attributes(edit: &mut Editor, attributes: &Attributes, signature: Type, keeps_promises: bool) -> Attributes {
    let (result, params, _) = edit.types.signature(signature).expect("a function has a signature");
    let params = params.to_vec();
    let mut plain = |set: AttributeSet, ty: Option<Type>| {
        // C extends an `int` as its machine does, whatever the IR says.
        let is_wide = ty.and_then(|ty| edit.types.int_width(ty)).is_some_and(|width| width >= 32);
        let matters = |attribute: &&Attribute| match (attribute.name, attribute.treatment(edit)) {
            ("signext" | "zeroext", _) => !is_wide,
            ("null_pointer_is_valid" | "nobuiltin" | "nounwind", _) => false,
            (_, treatment) => match treatment.meaning {
                Meaning::Inert | Meaning::Safeguard => false,
                Meaning::Modelled | Meaning::Promise => keeps_promises,
                Meaning::Fixed | Meaning::Pinned => treatment.travel != Travel::Needed,
            },
        };
        let kept: Vec<Attribute> = edit.attributes(set).iter().filter(matters).cloned().collect();
        edit.make_attributes(&kept)
    };
    Attributes {
        function: plain(attributes.function, None),
        result: plain(attributes.result, Some(result)),
        params: attributes
            .params
            .iter()
            .enumerate()
            .map(|(index, &set)| plain(set, params.get(index).copied()))
            .collect(),
    }
}
