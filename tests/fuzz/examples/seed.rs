//! `seed TARGET FOLDER` writes a target's first inputs. Without arguments, it lists the targets.

use std::{env, fs, io, path::Path};

use liftlab_fuzz::{TARGETS, Target};

fn main() -> io::Result<()> {
    let [_, name, folder] = &Vec::from_iter(env::args())[..] else {
        TARGETS.iter().for_each(|target| println!("{}", target.name));
        return Ok(());
    };
    let seeds = (Target::named(name).seeds)();
    fs::create_dir_all(folder)?;
    seeds.iter().enumerate().try_for_each(|(k, seed)| fs::write(Path::new(folder).join(format!("seed-{k}")), seed))
}
