use super::*;

/// `@f` with a variable, and a product that nothing uses.
fn input(name: &str, factor: u32) -> Input {
    let body = format!(
        "%p = alloca i32\n store i32 %x, ptr %p\n %v = load i32, ptr %p\n %dead = mul i32 %v, %v\n \
         %r = mul i32 %v, {factor}\n ret i32 %r"
    );
    Input::new("f.ll", format!("define i32 @{name}(i32 %x) {{\nentry:\n {body}\n}}\n")).unwrap()
}

fn read(input: &Input) -> Trace {
    Trace::read(input, Passes::default()).unwrap()
}

fn replay_branch(trace: &Trace, input: Input) -> Replay {
    let branch = Vec::from_iter(trace.history.branch());
    Script::of_steps(&trace.history, &branch).replay(input, Passes::default(), usize::MAX).unwrap()
}

#[test]
fn a_branch_is_replayed_on_a_new_input_without_its_rivals() {
    let mut trace = read(&input("f", 3));
    trace.apply("dce", &[]).unwrap();
    trace.undo();
    trace.apply("mem2reg,dce", &[]).unwrap();

    let Replay { trace: mut replayed, made } = replay_branch(&trace, input("f", 5));
    assert_eq!(made, [Ok(0), Ok(1), Ok(2)]);
    assert_eq!(replayed.text().unwrap(), "define i32 @f(i32 %x) {\nentry:\n  %r = mul i32 %x, 5\n  ret i32 %r\n}\n");
    assert!(replayed.undo() && replayed.text().unwrap().contains("%dead = mul i32 %x, %x"));
    assert!(trace.text().unwrap().contains("mul i32 %x, 3"));
}

#[test]
fn a_step_that_no_longer_applies_says_why() {
    let mut trace = read(&input("f", 3));
    trace.apply("mem2reg", &[]).unwrap();
    trace.apply("dce", &["f".to_owned()]).unwrap();
    trace.apply("instcombine", &[]).unwrap();

    let Replay { trace: replayed, made } = replay_branch(&trace, input("g", 3));
    let [Ok(0), Ok(1), Err(lapsed), Err(later)] = &made[..] else { panic!("{made:?}") };
    assert!(lapsed.to_string().contains("no function @f"), "{lapsed}");
    assert!(later.to_string().contains("that it starts from"), "{later}");
    assert_eq!(replayed.history.steps().len(), 2);
}

#[test]
fn the_module_of_a_step_that_is_taken_back_is_freed() {
    let mut trace = read(&input("f", 3));
    let before = trace.text().unwrap();
    let pass = |pass: &str| Action::Pass { pass: pass.to_owned(), functions: Vec::new(), edition: None };
    let edit = Action::Edit { function: None, text: before.replace(", 3", ", 4"), by: None, hint: None };

    let actions = vec![pass("dce"), edit.clone(), pass("mem2reg"), pass("no-such-pass")];
    assert!(perform_all(&mut trace, Place::after(0), actions).is_err());
    assert_eq!((trace.history.module_count(), trace.text().unwrap()), (1, before));

    perform_all(&mut trace, Place::after(0), vec![edit]).unwrap();
    assert_eq!(trace.history.module_count(), 2);
    assert!(trace.text().unwrap().contains("mul i32 %v, 4"));
}

#[test]
fn the_module_of_a_step_that_differs_from_its_record_is_freed() {
    let mut trace = read(&input("f", 3));
    let edited = trace.text().unwrap().replace(", 3", ", 4");
    trace.edit(None, &edited).unwrap();
    let mut document = trace.document().unwrap();
    document.steps[1].command =
        Action::Edit { function: None, text: edited.replace(", 4", ", 5"), by: None, hint: None };

    let mut replayed = Trace::replay(&document, Passes::default()).unwrap();
    assert_eq!((replayed.history.module_count(), replayed.text().unwrap()), (1, edited));
}
