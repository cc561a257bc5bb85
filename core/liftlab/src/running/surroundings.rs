//! What a run meets outside its module: the functions that have no body, and whoever makes its choices.

use liftlab_exec::{Answer, Byte, Choice, ChoiceKind, Datum, ExternalCall, Host, Memory, Touch};
use liftlab_ir::{Int, Map, Type};

use super::accesses::{Accesses, Probes};
use super::setting::Setting;
use crate::Error;
use crate::protocol::{Fill, RunInput};

/// Memory is kept at no more calls than this, since each takes a copy of it. The checker looks at fewer.
const MOST_SIGHTS: usize = 32;

/// What a run does for the sake of being compared with another, or drawn.
#[derive(Default)]
pub(crate) struct Manner {
    /// `None` if its accesses are not recorded, and its instructions not counted by kind.
    pub probes: Option<Probes>,
    /// Whether its buffers lie so far apart that a test for overlap passes, however far the code means to go.
    pub spreads_buffers: bool,
    /// The callees at whose calls memory is kept, each with the arguments that it may read through.
    pub readers: Map<String, Vec<usize>>,
    /// Whether a NaN that arithmetic makes is poison, which stands for all the NaNs that it could be.
    pub makes_nans_poison: bool,
}

impl Manner {
    pub fn recording(probes: Probes) -> Manner {
        Manner { probes: Some(probes), ..Manner::default() }
    }
}

/// The memory that a callee has found.
#[derive(Clone)]
pub(super) struct Sight {
    /// Which call it was, from 1.
    pub number: usize,
    pub call: ExternalCall,
    /// The arguments that it may read through.
    pub readable: Vec<usize>,
    pub memory: Memory,
}

pub(super) struct Surroundings<'a> {
    manner: &'a Manner,
    setting: &'a Setting<'a>,
    results: &'a [String],
    fills: &'a [Fill],
    choices: std::slice::Iter<'a, String>,
    calls: usize,
    pub sights: Vec<Sight>,
    pub accesses: Accesses,
    /// Whether arithmetic has made a NaN, which might have been another.
    pub has_made_nan: bool,
    /// The first text that did not fit its use.
    pub misfit: Option<Error>,
}

impl<'a> Surroundings<'a> {
    pub fn new(setting: &'a Setting<'a>, input: &'a RunInput, manner: &'a Manner) -> Self {
        let mut surroundings = Surroundings {
            manner,
            setting,
            results: &input.results,
            fills: &[],
            choices: [].iter(),
            calls: 0,
            sights: Vec::new(),
            accesses: Accesses::default(),
            has_made_nan: false,
            misfit: None,
        };
        if let Some(script) = &input.script {
            surroundings.results = script.results.as_ref().unwrap_or(&input.results);
            surroundings.fills = &script.fills;
            surroundings.choices = script.choices.iter();
        }
        surroundings
    }

    /// The input may have been edited since, so only the bytes that are there are written.
    fn fill(&self, fill: &Fill, call: &ExternalCall, memory: &mut Memory) -> Option<()> {
        let start = match fill.at.parse::<usize>() {
            Ok(position) => call.arguments.get(position.checked_sub(1)?)?.as_pointer()?,
            Err(_) => self.setting.address(&fill.at)?,
        };
        let extent = memory.extent(start)?;
        let room = extent.size.saturating_sub(start.address.wrapping_sub(extent.start.address));
        memory.write(start, &vec![Byte::Value(fill.byte); fill.count.min(room) as usize]).ok()
    }
}

impl Host for Surroundings<'_> {
    fn touch(&mut self, touch: &Touch) {
        if let Some(probes) = &self.manner.probes {
            self.accesses.record(self.setting.module, probes, touch);
        }
    }

    fn choose(&mut self, choice: Choice) -> Option<Int> {
        let scripted = self.choices.next();
        if choice.kind == ChoiceKind::NaN && self.manner.makes_nans_poison {
            return None;
        }
        self.has_made_nan |= choice.kind == ChoiceKind::NaN;
        let Some(text) = scripted else { return Some(Int::zero(choice.width)) };
        let bits = Int::parse(choice.width, text.trim(), 10);
        if bits.is_none() {
            self.misfit.get_or_insert(Error::request(format!("the choice `{text}` is no number")));
        }
        bits
    }

    fn call(&mut self, call: &ExternalCall, memory: &mut Memory) -> Answer {
        let Some(inst) = call.inst else { return Answer::Unknown };
        let (module, number) = (self.setting.module, self.calls);
        self.calls += 1;
        if self.sights.len() < MOST_SIGHTS
            && let Some(readable) = self.manner.readers.get(&module.show(call.function))
        {
            self.sights.push(Sight {
                number: self.calls,
                call: call.clone(),
                readable: readable.clone(),
                memory: memory.clone(),
            });
        }
        for fill in self.fills.iter().filter(|fill| fill.call == number) {
            self.fill(fill, call, memory);
        }
        if module.as_call(inst).is_some_and(|call| call.has_attribute("noreturn")) {
            return Answer::Diverge;
        }
        let ty = module.type_of(inst);
        let Some(text) = self.results.get(number).filter(|text| ty != Type::VOID && !text.trim().is_empty()) else {
            return Answer::Return(Datum::build(&module.types, ty, &mut |kind| Some(Int::zero(kind.width()))));
        };
        match self.setting.value(ty, text, &format!("the result of {}", module.show(call.function))) {
            Ok(result) => Answer::Return(result),
            Err(error) => {
                self.misfit = Some(error);
                Answer::Unknown
            }
        }
    }
}
