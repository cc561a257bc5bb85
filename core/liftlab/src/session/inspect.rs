//! The chosen function as a graph, as what the analyses know of it, and as something to run.

use liftlab_ir::{Global, Module};

use super::Workspace;
use crate::analyzing::{self, nests::Question};
use crate::format::Action;
use crate::graph::{Graph, Vertex};
use crate::history::PartId;
use crate::lifting::is_state_ir;
use crate::passes::excerpt;
use crate::protocol::{Analysis, Drawing, Findings, GraphKind, Mark, NestReport, Outcome, Subject, Subjects};
use crate::running::{passes_through, sample_input};
use crate::segments::segments_for_jobs;
use crate::{Error, passes, view};

impl Workspace {
    fn chosen(&self) -> Result<String, Error> {
        self.function.clone().ok_or_else(|| Error::request("choose a function in the header first"))
    }

    pub(super) fn graph(&mut self, kind: &GraphKind, with_text: bool) -> Result<Graph, Error> {
        let (name, place) = (self.chosen()?, self.place());
        if !self.trace.history.step(place.step).is_ir() && *kind == GraphKind::Flow {
            let code = self.trace.lifter.binary().zip(self.code().iter().find(|code| code.symbol.name == name));
            return code
                .map(|(binary, code)| Graph::of_code(binary, code))
                .ok_or_else(|| Error::request("nothing is decoded yet"));
        }
        let module = self.trace.history.module_after(place)?;
        let mut graph = Graph::of_function(module, passes::require_function(module, &name)?, kind, with_text)?;
        if let GraphKind::Facts(analysis, round) = *kind {
            let [now, last] = [round, None].map(|round| analyzing::findings(module, &name, analysis, round));
            graph.show_facts(&now?.facts, &last?.facts);
        }
        Ok(graph)
    }

    pub(super) fn drawing(&mut self, kind: &GraphKind) -> Result<Drawing, Error> {
        let (graph, thread) = (self.graph(kind, false)?, self.thread());
        let blocks = self.comparison()?.blocks(thread.as_ref());
        graph.draw(|vertex: &Vertex| match blocks.get(&*vertex.block) {
            _ if matches!(kind, GraphKind::Facts(..)) => {
                (if vertex.is_marked { Mark::Changed } else { Mark::Same }, false)
            }
            Some((_, followed)) if vertex.inst.is_some() => (Mark::Same, followed.contains(&vertex.inst)),
            Some((mark, followed)) => (*mark, !followed.is_empty()),
            None => (Mark::Same, false),
        })
    }

    pub(super) fn findings(&mut self, analysis: Analysis, round: Option<usize>) -> Result<Findings, Error> {
        let (function, place) = (self.chosen()?, self.place());
        analyzing::findings(self.trace.history.module_after(place)?, &function, analysis, round)
    }

    pub(super) fn nests(&mut self, refused: Option<&str>) -> Result<NestReport, Error> {
        let (function, place) = (self.chosen()?, self.place());
        let segments = segments_for_jobs(self.trace.lifter.binary());
        let question = Question { function: &function, segments: &segments };
        if let Some(pipeline) = refused {
            return question.of_refusal(self.trace.history.module_after(place)?, &self.trace.passes, pipeline);
        }
        let module = self.trace.history.module_after(place)?;
        let types = parameter_types(module, passes::require_function(module, &function)?);
        let before = self.earlier_part().filter(|&id| {
            let Ok(module) = self.trace.history.module_at(id) else { return false };
            passes::find_function(module, &function).is_some_and(|found| parameter_types(module, found) == types)
        });
        let objection = self.remarks(place).into_iter().find(|remark| remark.outcome == Outcome::Forced);
        let history = &mut self.trace.history;
        let is_by_hand = matches!(history.step(place.step).action, Action::Edit { .. });
        let after = history.resolve(place);
        question.of_step(history, [before, Some(after)], objection, is_by_hand)
    }

    /// What is on the left of the comparison.
    fn earlier_part(&self) -> Option<PartId> {
        let history = &self.trace.history;
        self.trace.base.map(|base| history.resolve(base)).or(view::before(history, self.place()))
    }

    pub(super) fn subjects(&mut self) -> Result<Subjects, Error> {
        let (function, place) = (self.chosen()?, self.place());
        let segments = segments_for_jobs(self.trace.lifter.binary());
        let subject = |module: &Module| {
            excerpt(module, &function).map(|module| Subject {
                module,
                function: function.clone(),
                segments: segments.clone(),
            })
        };
        let earlier = self.earlier_part();
        let before = earlier.and_then(|id| self.trace.history.module_at(id).ok()).and_then(|module| {
            Some((subject(module).ok()?, parameter_types(module, passes::find_function(module, &function)?)))
        });

        let module = self.trace.history.module_after(place)?;
        let (after, global) = (subject(module)?, passes::require_function(module, &function)?);
        let declare = |&arg| format!("{} {}", module.show_type(module.type_of(arg)), module.show(arg));
        let args = module.args(global);
        Ok(Subjects {
            before: before.filter(|(_, types)| *types == parameter_types(module, global)).map(|(subject, _)| subject),
            after,
            parameters: args.iter().map(declare).collect(),
            passed_through: (0..args.len()).filter(|&index| passes_through(module, args[index])).collect(),
            sample: sample_input(module, &function)?,
            is_state_ir: is_state_ir(module, global),
        })
    }
}

/// As text, since the handle of a type means something only within its module.
fn parameter_types(module: &Module, function: Global) -> Vec<String> {
    module.args(function).iter().map(|&arg| module.show_type(module.type_of(arg))).collect()
}
