//! A user of the crate, and the native side of `replay.test.ts`. It answers each line of its input, which is `command`
//! or `job` and then JSON, with a line of JSON.

use std::io;

use liftlab::{Session, Workshop};

fn main() -> io::Result<()> {
    let (mut session, mut workshop) = (Session::default(), Workshop::default());
    for line in io::stdin().lines() {
        match line?.split_once(' ') {
            Some(("command", json)) => println!("{}", session.handle_json(json)),
            Some(("job", json)) => println!("{}", workshop.perform_json(json)),
            _ => return Err(io::Error::other("a line is neither a command nor a job")),
        }
    }
    Ok(())
}
