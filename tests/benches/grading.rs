//! How long `liftlab lab check` takes on a class's links for the first lab: `./x bench`. The goal is a minute for 300.
//! An argument gives another size of class.

use std::collections::BTreeSet;
use std::fs;
use std::time::Instant;

use liftlab::Session;
use liftlab::protocol::{Command, Content, Reply, Steps, Work};
use liftlab_test_tools::Tool;

const SUM: &str = include_str!("../../static/examples/sum.ll");
const LAB: &str = include_str!("../../static/labs/unrolling.json");
const TIDYING: [&str; 6] = ["mem2reg", "instcombine", "gvn", "licm", "simplifycfg", "loop-rotate"];
/// One link in so many loses its end on the way.
const DAMAGED: usize = 50;

fn send(session: &mut Session, command: Command) -> Reply {
    match session.handle(command) {
        Reply::Problem(problem) => panic!("{}", problem.message),
        reply => reply,
    }
}

fn start() -> Session {
    let mut session = Session::default();
    send(&mut session, Command::Open { name: "sum.ll".into(), content: Content::Text(SUM.into()) });
    send(&mut session, Command::SetLab { lab: Some(serde_json::from_str(LAB).unwrap()) });
    session
}

fn link(session: &mut Session, steps: Steps) -> String {
    match send(session, Command::Link { site: "https://example.org/lab/".into(), selection: steps.into() }) {
        Reply::Link(link) => link.url,
        other => panic!("{other:?} is no link"),
    }
}

/// A few branches, each an unrolling with other passes before or after it.
fn attempts(random: &mut fastrand::Rng) -> Vec<Vec<String>> {
    let branch = |random: &mut fastrand::Rng| {
        let mut passes: Vec<String> = (0..random.usize(..4)).map(|_| random.choice(TIDYING).unwrap().into()).collect();
        let count = if random.bool() { 4 } else { random.u32(2..=16) };
        let remainder = random.choice(["", ";remainder=epilog", ";remainder=prolog"]).unwrap();
        passes.insert(random.usize(..=passes.len()), format!("loop-unroll<count={count}{remainder}>"));
        passes
    };
    (0..random.usize(1..=4)).map(|_| branch(random)).collect()
}

fn submission(student: usize, branches: &[Vec<String>], random: &mut fastrand::Rng) -> String {
    let mut session = start();
    for passes in branches {
        send(&mut session, Command::Show { place: Default::default() });
        for pass in passes {
            send(&mut session, Command::Apply { pipeline: pass.clone() });
        }
    }
    let mut work = Work::default();
    work.name = format!("Student {student}");
    work.answers = (0..5).map(|_| random.u32(2..=5).to_string()).collect();
    send(&mut session, Command::SetWork { work });
    link(&mut session, Steps::All)
}

fn main() {
    let size = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(300);
    let folder = tempfile::tempdir().unwrap();
    let (lab, class) = (folder.path().join("lab.txt"), folder.path().join("class"));
    fs::write(&lab, link(&mut start(), Steps::Given)).unwrap();
    fs::create_dir(&class).unwrap();

    let (mut random, mut different) = (fastrand::Rng::with_seed(1), BTreeSet::new());
    for student in 0..size {
        let branches = attempts(&mut random);
        let link = submission(student, &branches, &mut random);
        let length = if student % DAMAGED == 0 { link.len() - 40 } else { link.len() };
        fs::write(class.join(format!("{student:03}.txt")), &link[..length]).unwrap();
        different.extend(branches);
    }

    let started = Instant::now();
    let marks = Tool::liftlab().text(&["lab", "check", lab.to_str().unwrap(), class.to_str().unwrap(), "--json"], "");
    let seconds = started.elapsed().as_secs_f64();

    let marks: serde_json::Value = serde_json::from_str(&marks).unwrap();
    let done: Vec<u64> =
        marks["submissions"].as_array().unwrap().iter().filter_map(|row| row["done"].as_u64()).collect();
    assert_eq!(done.len(), size - size.div_ceil(DAMAGED), "all but the damaged links are graded");
    let (branches, tasks) = (different.len(), done.iter().sum::<u64>());
    println!("{size} submissions, with {branches} different branches and {tasks} tasks done, in {seconds:.1} s");
}
