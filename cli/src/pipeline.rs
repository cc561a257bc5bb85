//! What `opt` and `lift` share: running a pipeline, and writing what was asked for.

use std::fs;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use liftlab::protocol::{Outcome, Remark};
use liftlab::{CFile, Error, Passes, Program, Trace};

use crate::failure::{self, Failure};
use crate::outputs::{Kind, Outputs};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The passes to run, as in `mem2reg,loop-unroll<count=4>`. `liftlab passes` lists them
    #[arg(short = 'p', long = "passes", value_name = "PIPELINE")]
    pipeline: Option<String>,
    /// Prints IR, or the same as one C file that compiles alone
    #[arg(long, value_enum, value_name = "LANGUAGE", default_value_t = Language::Ir)]
    emit: Language,
    /// Writes the IR or the C here
    #[arg(short, long, value_name = "OUT", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// Writes source, target and hint for each function that a step changes
    #[arg(long, value_name = "DIR")]
    hints: Option<PathBuf>,
    /// Writes a trace, which the playground opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Writes what each pass did or declined, as JSON
    #[arg(long, value_name = "FILE")]
    remarks: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Language {
    Ir,
    C,
}

impl Arguments {
    /// Starts from a trace if some output needs the history, and from a bare program if none does.
    ///
    /// Neither is dropped: the process is about to end, and freeing a large module takes a while.
    pub fn run(
        &self,
        mut outputs: Outputs,
        functions: &[String],
        program: impl FnOnce(Passes) -> Result<Program, Error>,
        trace: impl FnOnce(Passes) -> Result<Trace, Error>,
    ) -> Result<(), Failure> {
        let pipeline = self.pipeline.as_deref().unwrap_or_default();
        let mut left_out = Vec::new();
        let mut remarks = if self.hints.is_some() || self.trace.is_some() {
            let mut trace = ManuallyDrop::new(trace(Passes::default())?);
            trace.apply(pipeline, functions)?;
            self.write_history(&mut trace, &mut outputs)?;
            match self.emit {
                Language::Ir => outputs.add(&self.output, Kind::Ir, trace.text()?)?,
                Language::C => left_out = self.write_c(trace.to_c()?, &mut outputs)?,
            }
            trace.remarks()
        } else {
            let mut program = ManuallyDrop::new(program(Passes::default())?);
            program.apply(pipeline, functions)?;
            match self.emit {
                Language::Ir => outputs.add_pieces(&self.output, Kind::Ir, |write| {
                    program.text_in_pieces(|piece| write(piece.to_owned()))
                })?,
                Language::C => left_out = self.write_c(program.to_c(), &mut outputs)?,
            }
            program.remarks().to_vec()
        };
        remarks.extend(left_out);

        // What was done shows in the output. What was only found, such as a forward slice, points at instructions.
        for remark in &remarks {
            let is_unusual = matches!(remark.outcome, Outcome::Declined | Outcome::Forced | Outcome::Assumed);
            if is_unusual || !remark.culprits.is_empty() {
                failure::remark(&remark.pass, &remark.to_string());
            }
        }
        if let Some(path) = &self.remarks {
            outputs.add(
                path,
                Kind::Other,
                serde_json::to_string_pretty(&remarks).expect("remarks have a JSON form") + "\n",
            )?;
        }
        outputs.commit()
    }

    /// Gives what is left out of it.
    fn write_c(&self, file: CFile, outputs: &mut Outputs) -> Result<Vec<Remark>, Failure> {
        outputs.add(&self.output, Kind::Other, file.text)?;
        Ok(file.refusals)
    }

    fn write_history(&self, trace: &mut Trace, outputs: &mut Outputs) -> Result<(), Failure> {
        if let Some(folder) = &self.hints {
            write_hints(trace, folder, outputs)?;
        }
        if let Some(path) = &self.trace {
            outputs.add(path, Kind::Other, trace.document()?.to_json())?;
        }
        Ok(())
    }
}

fn write_hints(trace: &mut Trace, folder: &Path, outputs: &mut Outputs) -> Result<(), Failure> {
    let hints = trace.hints()?;
    fs::create_dir_all(folder).map_err(|error| Failure::of_file("make the folder", folder, &error))?;
    hints
        .iter()
        .flat_map(|hint| hint.files())
        .try_for_each(|(name, text)| outputs.add(&folder.join(name), Kind::Other, text.to_owned()))
}
