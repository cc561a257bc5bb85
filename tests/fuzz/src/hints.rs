//! Hint files, which the checker may not trust.

use std::sync::LazyLock;

use liftlab::protocol::Verdict;
use liftlab::{Checks, HintFiles, Input, Passes, Trace};

use crate::accepted;

const SUM: &str = "
define i8 @sum(i8 %n, i8 %k) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %total = phi i8 [ 0, %entry ], [ %more, %loop ]
  %step = add i8 %k, 0
  %late = icmp eq i8 %i, 99
  %term = select i1 %late, i8 77, i8 %step
  %more = xor i8 %total, %term
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i8 %more
}";

const PIPELINES: [&str; 5] = [
    "instcombine",
    "licm",
    "loop-unroll<count=2;remainder=none>",
    "loop-unroll<count=2;remainder=epilog>",
    "hardware-loops",
];

/// Steps with their true hints, and targets that go wrong on the hundredth trip.
static WRONG_STEPS: LazyLock<Vec<HintFiles>> = LazyLock::new(|| {
    let spoil = |pipeline: &str| {
        let mut trace = Trace::read(&Input::new("sum.ll", SUM).unwrap(), Passes::default()).unwrap();
        trace.apply(pipeline, &[]).unwrap();
        let mut step = trace.hints().unwrap().pop().expect("the pass changes the loop");
        assert!(step.target.contains("i8 77"));
        step.target = step.target.replace("i8 77", "i8 78");
        step
    };
    PIPELINES.map(spoil).into()
});

/// No hint gets a wrong step proved, by the checker or by the walk. The first byte chooses the step.
pub fn mislead(bytes: &[u8]) {
    let [choice, hint @ ..] = bytes else { return };
    let mut step = WRONG_STEPS[usize::from(*choice) % PIPELINES.len()].clone();
    step.hint = String::from_utf8_lossy(hint).into_owned();
    if let Some(judgement) = accepted(step.check()) {
        assert_ne!(judgement.verdict, Verdict::Proved);
    }
    let [source, target, hint] = step.files().map(|(name, text)| Input::new(name, text));
    let Some(hint) = accepted(hint) else { return };
    if let Some(checks) = accepted(Checks::of_files(&source.unwrap(), Some(&target.unwrap()), Some(&hint), None)) {
        assert_ne!(checks.judge_by_rules(0, 1)[0].verdict, Verdict::Proved);
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let dense = |hint: &str| hint.lines().map(str::trim_start).collect::<String>();
    (0..).zip(WRONG_STEPS.iter()).map(|(choice, step)| [&[choice], dense(&step.hint).as_bytes()].concat()).collect()
}
