//! Running one pass on one function, inside a checkpoint that a refusal reverts.

use liftlab_certificate::{Certificate, Term, name_of};
use liftlab_ir::{Block, Editor, Global, Map, Module, Patch, Value};

use super::Step;
use crate::rewrite::forget_captures;
use crate::survey::Survey;
use crate::{Context, Pass, Remark};

/// What one pass did to one function.
pub(super) struct Part {
    pub patch: Patch,
    pub remarks: Vec<Remark>,
    pub certificate: Option<Certificate>,
    pub uses_more_memory: bool,
}

impl Pass {
    /// Runs the pass on one function with its default options, as a part of whatever step the editor is in.
    ///
    /// It journals nothing unless a checkpoint is open, and only then does a refusal take back what the pass has edited.
    pub fn apply(&self, edit: &mut Editor, function: Global) {
        let step = Step::begin_as(edit.current_step(), (*self).into(), false);
        let survey = &mut Survey::of(vec![function]);
        if edit.is_journalling() {
            run_part(edit, &step, function, &mut None, survey, false);
        } else {
            _ = (self.run)(&mut step.context(edit, function, survey));
        }
    }
}

impl<Run> Step<Run> {
    pub(super) fn context<'a>(&'a self, edit: &'a mut Editor, function: Global, survey: &'a mut Survey) -> Context<'a> {
        Context {
            edit,
            function,
            options: &self.invocation.options,
            focus: None,
            certificate: None,
            certificates_apart: Map::default(),
            certifies_replacements: true,
            uses_more_memory: false,
            explains: false,
            rotates_only: self.invocation.pass.rotates_only,
            survey,
            remarks: Vec::new(),
        }
    }
}

pub(super) fn run_part(
    edit: &mut Editor,
    step: &Step,
    function: Global,
    focus: &mut Option<Block>,
    survey: &mut Survey,
    certify: bool,
) -> Part {
    let source_names = if certify { source_names(edit, function) } else { Map::default() };
    edit.resume_step(step.id);
    let checkpoint = edit.save();
    edit.label(step.invocation.pass.name);
    let certificate = certify.then(Certificate::default);
    let explains = certify && !step.is_prerequisite && survey.has_one_function();
    let mut context = Context { focus: *focus, certificate, explains, ..step.context(edit, function, survey) };
    if let Err(refusal) = (step.invocation.pass.run)(&mut context) {
        context.edit.revert(checkpoint);
        context.remarks.clear();
        context.declined(None, refusal);
        return Part { patch: Patch::default(), remarks: context.remarks, certificate: None, uses_more_memory: false };
    }
    *focus = context.focus;
    if context.uses_more_memory {
        // The driver sees to the callers in the end, but a proof of this function needs its own promise gone.
        context.edit.label("take back what the parameters promised");
        forget_captures(context.edit, function);
    }
    let patch = context.edit.commit(checkpoint);
    if context.certifies_replacements {
        context.certify(|module, certificate| note_replacements(module, &patch, &source_names, certificate));
    }
    Part {
        patch,
        remarks: context.remarks,
        certificate: context.certificate,
        uses_more_memory: context.uses_more_memory,
    }
}

fn source_names(module: &Module, function: Global) -> Map<Value, String> {
    let named = module.body(function).filter(|&inst| module.name(inst).is_some());
    named.map(|inst| (inst.into(), name_of(module, inst))).collect()
}

/// Notes for each erased source value what stands for it in the end, which may be several replacements away.
fn note_replacements(module: &Module, patch: &Patch, source_names: &Map<Value, String>, certificate: &mut Certificate) {
    let replacements: Vec<(Value, Value)> = patch.replacements().filter(|&(old, _)| !module.is_live(old)).collect();
    let mut successors: Map<Value, Value> = Map::default();
    let mut found = Vec::new();
    for &(old, new) in replacements.iter().rev() {
        if !successors.contains_key(&old) {
            let last = successors.get(&new).copied().unwrap_or(new);
            successors.insert(old, last);
            let name = source_names.get(&old).filter(|_| module.is_live(last));
            found.extend(name.map(|name| (name.clone(), Term::target(module, last))));
        }
    }
    certificate.replaced.extend(found.into_iter().rev());
}
