//! A class's marks as a table, as CSV and as JSON.

use std::fmt::Write;

use liftlab::Grade;
use liftlab::protocol::Lab;
use serde_json::json;

/// What a submission is called, and its grade or why it has none.
pub type Row = (String, Result<Grade, String>);

fn done(grade: &Grade) -> usize {
    grade.marks.iter().filter(|mark| mark.is_done).count()
}

pub fn as_json(lab: &Lab, rows: &[Row]) -> String {
    format!("{:#}\n", json!({ "lab": lab.title, "submissions": Vec::from_iter(rows.iter().map(row_as_json)) }))
}

fn row_as_json((submission, grade): &Row) -> serde_json::Value {
    match grade {
        Ok(grade) => {
            let tasks = grade.marks.iter().map(|mark| json!({ "done": mark.is_done, "comment": mark.comment }));
            json!({ "submission": submission, "name": grade.name, "done": done(grade), "tasks": Vec::from_iter(tasks) })
        }
        Err(problem) => json!({ "submission": submission, "problem": problem }),
    }
}

/// A heading and the rows. Names come from students, and may not steer a terminal or break a row.
fn cells(rows: &[Row], tasks: usize) -> Vec<Vec<String>> {
    let line = |first: [&str; 2], marks: Vec<String>, last: [&str; 2]| -> Vec<String> {
        let plain = |text: &str| text.replace(|c: char| c.is_control(), " ");
        first.map(plain).into_iter().chain(marks).chain(last.map(plain)).collect()
    };
    let heading =
        line(["submission", "name"], (1..=tasks).map(|task| format!("task {task}")).collect(), ["done", "problem"]);
    let row = |(submission, grade): &Row| match grade {
        Ok(grade) => {
            let marks = grade.marks.iter().map(|mark| u8::from(mark.is_done).to_string()).collect();
            line([submission, &grade.name], marks, [&done(grade).to_string(), ""])
        }
        Err(problem) => line([submission, ""], vec![String::new(); tasks], ["", problem]),
    };
    [heading].into_iter().chain(rows.iter().map(row)).collect()
}

pub fn as_table(lab: &Lab, rows: &[Row]) -> String {
    const WIDEST: usize = 48;
    let cells = cells(rows, lab.tasks.len());
    let width = |column: usize| cells.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST);
    let (widths, mut text) = (Vec::from_iter((0..cells[0].len()).map(width)), String::new());
    for row in &cells {
        let padded: Vec<String> = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        _ = writeln!(text, "{}", padded.join("  ").trim_end());
    }
    text
}

/// A spreadsheet takes a cell for a formula if it begins with one of some signs, and for text after an apostrophe.
/// Every text is quoted, since some split at semicolons too. The byte-order mark tells them that it is UTF-8.
pub fn as_csv(lab: &Lab, rows: &[Row]) -> String {
    let cells = cells(rows, lab.tasks.len());
    let defused = |cell: &String| match cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    {
        true => format!("'{cell}"),
        false => cell.clone(),
    };
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::from("\u{feff}"));
    cells.iter().for_each(|row| writer.write_record(row.iter().map(defused)).expect("memory takes any row"));
    String::from_utf8(writer.into_inner().expect("memory takes any row")).expect("the cells are text")
}
