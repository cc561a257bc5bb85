//! Facts to lay over the code and the graph, round by round.

use liftlab::protocol::{Analysis, Command, Findings, GraphKind, Mark, Side};

use super::{Page, ask, example};

fn promoted() -> Page {
    let mut page = Page::open(example("flags.c"));
    page.apply("mem2reg");
    page
}

fn text_of<'a>(findings: &'a Findings, subject: &str) -> (&'a str, bool) {
    let fact = findings.facts.iter().find(|fact| fact.subject == subject).unwrap();
    (&fact.text, fact.is_marked)
}

#[test]
fn a_counter_looks_constant_for_one_round_and_a_flag_for_good() {
    let mut page = promoted();
    let mut after = |round| ask!(page, Command::Analyze { analysis: Analysis::Constants, round } => Findings);
    let rounds = [Some(0), Some(1), Some(2), Some(99), None].map(&mut after);
    let counter = rounds.each_ref().map(|findings| text_of(findings, "%i.0"));
    assert_eq!(counter, [("unseen", false), ("= 0", true), ("varies", true), ("varies", false), ("varies", false)]);
    assert_eq!((text_of(&rounds[4], "%scale.0").0, text_of(&rounds[4], "%if.then").0), ("= 1", "not reached"));
    assert_eq!(rounds.map(|findings| findings.round), [0, 1, 2, 3, 3]);
}

#[test]
fn a_fact_names_the_line_of_its_instruction() {
    let mut page = promoted();
    let findings = ask!(page, Command::Analyze { analysis: Analysis::Recurrences, round: None } => Findings);
    let fact = findings.facts.iter().find(|fact| fact.text == "{%x,+,4}<%for.cond>").unwrap();
    let lines = page.lines(Side::After, |line| line.instructions == [fact.instruction.unwrap()]);
    assert!(matches!(&lines[..], [(_, text)] if text.starts_with("%arrayidx = getelementptr")), "{lines:?}");
    assert_eq!(text_of(&findings, "%for.cond").0, "times round: %n if 0 slt %n, else 0");
}

#[test]
fn the_graph_has_the_facts_and_stands_still() {
    let mut page = promoted();
    let mut after = |round| ask!(page, Command::Graph { kind: GraphKind::Facts(Analysis::Frontiers, round) } => Graph);
    let [first, last] = [Some(1), None].map(&mut after);
    assert!(first.nodes.iter().zip(&last.nodes).all(|(early, late)| early.rect == late.rect));
    let node = first.nodes.iter().find(|node| node.block == "%if.then").unwrap();
    assert_eq!((&*node.detail, node.mark), ("frontier {if.end}", Mark::Changed));
}

#[test]
fn variables_in_memory_are_pointed_out() {
    let analyze = || Command::Analyze { analysis: Analysis::Liveness, round: None };
    assert!(ask!(Page::open(example("flags.c")), analyze() => Findings).needs_mem2reg);
    assert!(!ask!(promoted(), analyze() => Findings).needs_mem2reg);
}

#[test]
fn mem2reg_says_why_each_phi_is_where_it_is() {
    let remarks = promoted().send(Command::Outline).remarks;
    assert_eq!(remarks[0].message, "promoted 5 variables, with 4 phis");
    assert_eq!(remarks.len(), 5);
    assert!(remarks[1].message.starts_with("the phi `%scale.0` is in `%for.cond` since `%if.end` has a phi"));
    assert!(remarks[4].message.starts_with("the phi `%scale.1` is in `%if.end` since `%if.then` stores"));
}
