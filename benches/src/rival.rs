//! Another library's benchmark, from `rivals/`, as a process that times the jobs it is given.

use crate::Outcome;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

pub struct Rival {
    pub name: &'static str,
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Rival {
    /// `None` if `scripts/bench` has not built it beside this program.
    pub fn start(name: &'static str, file: &str, arguments: &[&str]) -> Outcome<Option<Self>> {
        let path = std::env::current_exe()?.with_file_name(file);
        if !path.exists() {
            println!("{name} is left out: there is no {}", path.display());
            return Ok(None);
        }
        let mut command = crate::child::command(path);
        let mut process = command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(process.stdout.take().ok_or("no pipe")?);
        Ok(Some(Self {
            name,
            process,
            answers,
        }))
    }

    /// The seconds for a job, if the library has it.
    pub fn time(&mut self, job: &str) -> Outcome<Option<f64>> {
        writeln!(self.process.stdin.as_ref().ok_or("no pipe")?, "{job}")?;
        let mut answer = String::new();
        match self.answers.read_line(&mut answer)? {
            0 => Err(format!("{} failed at {job}", self.name).into()),
            _ => Ok(answer.trim().parse().ok()),
        }
    }
}

impl Drop for Rival {
    fn drop(&mut self) {
        // This closes its input, which ends it.
        let _ = self.process.wait();
    }
}
