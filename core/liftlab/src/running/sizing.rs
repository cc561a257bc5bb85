//! Buffers that are as large as the function needs: `i32: 1, 2, 3, ...` and `text...: hello`.
//!
//! An access past a buffer's end is undefined behaviour, which ends the run. So a size is enough if the run gets as far
//! with it as with the largest, and the least such size is found by halving.

use liftlab_exec::StopKind;
use liftlab_ir::Module;

use super::accesses::Probes;
use super::experiment::observe;
use super::surroundings::Manner;
use crate::Error;
use crate::limits;
use crate::protocol::{RunInput, Subject};

/// A buffer is not grown past so many elements: a square of 512 by 512.
const MOST_ELEMENTS: usize = 1 << 18;
/// When the trials have run this many instructions, the sizes stay as large as they are.
const TRIAL_STEPS: u64 = 3 * limits::EXPERIMENT_FUEL;

/// The contents of a buffer that can grow.
enum Pattern<'a> {
    /// The type, the numbers that are written out, the last of them, and the step to the next.
    Numbers {
        ty: &'a str,
        written: Vec<&'a str>,
        last: i128,
        step: i128,
    },
    Text(&'a str),
}

impl<'a> Pattern<'a> {
    fn read(contents: &'a str) -> Option<Self> {
        let (kind, rest) = contents.split_once(':')?;
        if kind.trim() == "text..." {
            return Some(Pattern::Text(rest.strip_prefix(' ').unwrap_or(rest))).filter(|_| !rest.trim().is_empty());
        }
        let list = rest.trim_end().strip_suffix("...").or(rest.trim_end().strip_suffix('…'))?;
        let written: Vec<&str> = list.split([',', ' ']).filter(|number| !number.is_empty()).collect();
        let numbers: Vec<i64> = written.iter().map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let (last, step) = match numbers[..] {
            [] => return None,
            [only] => (only.into(), 0),
            [.., earlier, last] => (last.into(), i128::from(last) - i128::from(earlier)),
        };
        Some(Pattern::Numbers { ty: kind.trim(), written, last, step })
    }

    fn least(&self) -> usize {
        match self {
            Pattern::Numbers { written, .. } => written.len(),
            Pattern::Text(text) => text.chars().count(),
        }
    }

    /// The contents with so many elements, or characters.
    fn spell(&self, count: usize) -> String {
        match self {
            Pattern::Text(text) => format!("text: {}", text.chars().cycle().take(count).collect::<String>()),
            Pattern::Numbers { ty, written, last, step } => {
                // Integers wrap round, as they would in a program that counts on.
                let width = ty.strip_prefix('i').and_then(|width| width.parse::<u32>().ok());
                let unused_bits = 128 - width.unwrap_or(128).clamp(1, 128);
                let mut text = format!("{ty}: {}", written.join(", "));
                for index in 1..=(count - written.len()) as i128 {
                    text += &format!(", {}", (last + index * step) << unused_bits >> unused_bits);
                }
                text
            }
        }
    }
}

/// How far a run gets, and whether undefined behaviour ends it there.
#[derive(Clone, Copy, PartialEq)]
struct Reach {
    steps: u64,
    is_undefined: bool,
}

struct Trials<'a> {
    module: &'a Module,
    subject: &'a Subject,
    input: &'a RunInput,
    /// Each with the index of its buffer.
    patterns: Vec<(usize, Pattern<'a>)>,
    spent: u64,
}

pub(super) struct Fitted {
    /// With each buffer written out.
    pub input: RunInput,
    /// The name and the size of those that had none.
    pub sizes: Vec<(String, u64)>,
    /// Why they have not been grown, if no size was enough.
    pub shortfall: Option<String>,
}

pub(super) fn fit(module: &Module, subject: &Subject, input: &RunInput) -> Result<Fitted, Error> {
    let buffers = input.buffers.iter().enumerate();
    let patterns: Vec<_> =
        buffers.filter_map(|(index, buffer)| Some((index, Pattern::read(&buffer.contents)?))).collect();
    if patterns.is_empty() {
        return Ok(Fitted { input: input.clone(), sizes: Vec::new(), shortfall: None });
    }
    let mut trials = Trials { module, subject, input, patterns, spent: 0 };
    let found = trials.search()?;
    let shortfall = found.is_none().then(|| {
        format!("The function runs past the end of a buffer even with {MOST_ELEMENTS} elements, which is as far as one grows.")
    });
    let sizes = found.unwrap_or_else(|| trials.patterns.iter().map(|(_, pattern)| pattern.least()).collect());
    let names = trials.patterns.iter().map(|(index, _)| input.buffers[*index].name.clone());
    Ok(Fitted {
        input: trials.input_with(&sizes),
        sizes: names.zip(sizes.iter().map(|&size| size as u64)).collect(),
        shortfall,
    })
}

/// The input with so many elements in each buffer that can grow.
pub(super) fn with_size(input: &RunInput, elements: usize) -> RunInput {
    let mut input = input.clone();
    for buffer in &mut input.buffers {
        if let Some(pattern) = Pattern::read(&buffer.contents) {
            buffer.contents = pattern.spell(elements.max(pattern.least()));
        }
    }
    input
}

impl Trials<'_> {
    fn search(&mut self) -> Result<Option<Vec<usize>>, Error> {
        let least: Vec<usize> = self.patterns.iter().map(|(_, pattern)| pattern.least()).collect();
        let (mut sizes, mut reach) = (least.clone(), self.reach(&least)?);
        let (mut common, mut is_still_growing) = (16, false);
        while reach.is_undefined && common <= MOST_ELEMENTS {
            let larger: Vec<usize> = least.iter().map(|&least| least.max(common)).collect();
            let further = self.reach(&larger)?;
            is_still_growing = further != reach;
            if is_still_growing {
                (sizes, reach) = (larger, further);
            }
            common *= 4;
        }
        // It runs off the end of any buffer, as a search for a value that is not there does.
        if reach.is_undefined && is_still_growing {
            return Ok(None);
        }
        // No buffer can do with less than was accessed of it. That is nearly always enough, which saves the halving.
        let least = self.accessed(&sizes, &least)?;
        if self.reach(&least)? == reach {
            return Ok(Some(least));
        }
        for index in 0..sizes.len() {
            let mut too_few = least[index] - 1;
            while too_few + 1 < sizes[index] && self.spent < TRIAL_STEPS {
                let mut smaller = sizes.clone();
                smaller[index] = too_few.midpoint(sizes[index]);
                if self.reach(&smaller)? == reach {
                    sizes = smaller;
                } else {
                    too_few = smaller[index];
                }
            }
        }
        Ok(Some(sizes))
    }

    /// For each buffer of numbers, how many of them a run gets to, but no fewer than `least`.
    fn accessed(&self, sizes: &[usize], least: &[usize]) -> Result<Vec<usize>, Error> {
        let input = self.input_with(sizes);
        let run = observe(self.module, self.subject, &input, None, &Manner::recording(Probes::default()))?;
        let mut ends = vec![0; run.accesses.arrays().count()];
        for &access in &run.accesses.all {
            let site = run.accesses.site(access);
            ends[site.array] = ends[site.array].max(u64::from(access.offset) + site.bytes);
        }
        let mut counts = least.to_vec();
        for (array, end) in run.accesses.arrays().zip(ends) {
            for (position, (index, pattern)) in self.patterns.iter().enumerate() {
                let start = run.setting.address(input.buffers[*index].name.trim());
                if matches!(pattern, Pattern::Numbers { .. }) && start == Some(array.extent.start) {
                    let element = (array.extent.size / sizes[position] as u64).max(1);
                    counts[position] = (end.div_ceil(element) as usize).clamp(least[position], sizes[position]);
                }
            }
        }
        Ok(counts)
    }

    fn reach(&mut self, sizes: &[usize]) -> Result<Reach, Error> {
        let run = observe(self.module, self.subject, &self.input_with(sizes), None, &Manner::default())?;
        let steps = run.machine.steps();
        self.spent += steps + sizes.iter().sum::<usize>() as u64;
        Ok(Reach { steps, is_undefined: run.stop_kind() == Some(StopKind::Undefined) })
    }

    fn input_with(&self, sizes: &[usize]) -> RunInput {
        let mut input = self.input.clone();
        for ((index, pattern), &size) in self.patterns.iter().zip(sizes) {
            input.buffers[*index].contents = pattern.spell(size);
        }
        input
    }
}
