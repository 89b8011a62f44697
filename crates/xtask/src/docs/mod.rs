//! Runs the commands that the pages and `flexmesh --help` show.

mod page;
mod stand_ins;

use std::{fmt::Write, path::Path};

use anyhow::{Context, ensure};
use clap::Parser;
use page::Command;
use xshell::{Shell, cmd};

use crate::{Chore, tools};

/// For all the commands of one page.
const MOST_SECONDS: &str = "300";
const PRELUDE: &str = r#"set -euo pipefail
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
cargo() { shift; flexmesh "$@"; }
here=$PWD
"#;

/// Uses the binary that was built last, which must have the emulator.
pub fn check(shell: &Shell) -> anyhow::Result<()> {
    let flexmesh = tools::flexmesh(shell);
    let mut pages = vec![("flexmesh --help".into(), help_as_page(shell, &flexmesh)?)];
    let in_docs = shell.read_dir("docs")?.into_iter().filter_map(|path| {
        Some(format!("docs/{}", path.file_name()?.to_str().filter(|name| name.ends_with(".md"))?))
    });
    for name in ["README.md", "datasets/README.md"].map(String::from).into_iter().chain(in_docs) {
        pages.push((name.clone(), shell.read_file(name)?));
    }
    let mut failures = 0;
    for (name, text) in pages {
        match check_page(shell, &flexmesh, &text) {
            Ok(summary) => eprintln!("{name}: {summary}"),
            Err(error) => {
                eprintln!("{name}: FAILED: {error:#}");
                failures += 1;
            }
        }
    }
    ensure!(failures == 0, "the commands of {failures} pages fail");
    Ok(())
}

/// The example of each command, which it must have.
fn help_as_page(shell: &Shell, flexmesh: &Path) -> anyhow::Result<String> {
    let overview = cmd!(shell, "{flexmesh} --help").read()?;
    let listed = overview.lines().skip_while(|&line| line != "Commands:").skip(1);
    let listed = listed.take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut page = String::new();
    for name in names.filter(|name| !["", "help"].contains(name)) {
        let help = cmd!(shell, "{flexmesh} {name} --help").read()?;
        let (_, example) = help
            .split_once("Example:")
            .with_context(|| format!("`{name} --help` has no example"))?;
        writeln!(page, "```sh{example}\n```")?;
    }
    ensure!(!page.is_empty(), "`flexmesh --help` lists no commands");
    Ok(page)
}

/// A page has a folder and a shell of its own, so its blocks may build on each other.
fn check_page(shell: &Shell, flexmesh: &Path, text: &str) -> anyhow::Result<String> {
    let commands = page::commands(text)?;
    let (checkout, folder) = (shell.current_dir(), shell.create_temp_dir()?);
    let _in_folder = shell.push_dir(folder.path());
    cmd!(shell, "cp --recursive {checkout}/datasets .").quiet().run()?;
    let mut script = String::from(PRELUDE);
    for (index, command) in commands.iter().enumerate() {
        if index == 0 || commands[index - 1].line != command.line {
            script += "cd \"$here\"\n";
        }
        if command.needs().is_none() {
            for word in &command.words {
                stand_ins::provide(shell, &checkout, word.trim_end_matches(';'))?;
            }
        }
        writeln!(script, "echo {index} > \"$here/.at\"\n{}", step(command, index)?)?;
    }

    let programs = flexmesh.parent().context("the binary has a folder")?;
    let path = format!("{}:{}", programs.display(), shell.var("PATH")?);
    let bash = cmd!(shell, "timeout {MOST_SECONDS} bash -c {script}");
    let run = bash.env("PATH", path).env("HOME", folder.path()).ignore_status().output()?;
    if !run.status.success() {
        let errors = String::from_utf8_lossy(&run.stderr);
        let index: usize = shell.read_file(".at").context(errors.to_string())?.trim().parse()?;
        let Command { line, text, .. } = &commands[index];
        let said = shell.read_file(format!(".{index}")).unwrap_or_default();
        anyhow::bail!("line {line}: `{text}`: {}\n{said}{errors}", run.status);
    }

    let (mut ran, mut compared) = (0, 0);
    for (index, command) in commands.iter().enumerate().filter(|(_, each)| each.needs().is_none()) {
        ran += 1;
        if !command.output.is_empty() && command.is_deterministic() {
            let (Command { line, text, output, .. }, real) =
                (command, shell.read_file(format!(".{index}"))?);
            let is_same = real.trim_end().lines().map(str::trim_end).eq(output.trim_end().lines());
            ensure!(is_same, "line {line}: `{text}` now prints:\n{real}");
            compared += 1;
        }
    }
    Ok(format!("{ran} run, {compared} of them compared, {} skipped", commands.len() - ran))
}

/// The lines of the script that run a command. Of a skipped one, only the options are checked.
fn step(command: &Command, index: usize) -> anyhow::Result<String> {
    let (Command { line, text, .. }, log) = (command, format!("\"$here/.{index}\""));
    Ok(match command.program_and_arguments()[..] {
        ["cargo", ref chore @ ..] if chore.first() == Some(&"xtask") => {
            Chore::try_parse_from(chore).with_context(|| format!("line {line}: `{text}`"))?;
            String::new()
        }
        ["flexmesh", ref arguments @ ..] if command.needs().is_some() => {
            let is_plain = |word: &&&str| !word.starts_with(['$', '|', '<', '>', '&']);
            let arguments = shlex::try_join(arguments.iter().take_while(is_plain).copied())?;
            format!("flexmesh {arguments} --help > /dev/null")
        }
        _ if command.needs().is_some() => String::new(),
        // A server is ready once it has said something, and runs until the page ends.
        [.., "&"] | ["flexmesh", "emulate", ..] => format!(
            "{} &> {log} &\nuntil [ -s {log} ]; do kill -0 $!; sleep 0.02; done; sleep 0.1; kill -0 $!",
            text.trim_end().trim_end_matches('&')
        ),
        _ => format!("{{ {text}\n}} > {log}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn page_fails_with_its_command_or_with_an_output_that_differs() {
        let shell = Shell::new().unwrap();
        shell.change_dir(crate::CHECKOUT);
        let check = |page| {
            check_page(&shell, Path::new("/bin/sh"), page).map_err(|error| error.to_string())
        };
        let passed = check("```console\n$ gzip -t a.pcap.gz\n$ echo 1\n1\n$ sudo false\n```");
        assert_eq!(passed.unwrap(), "2 run, 1 of them compared, 1 skipped");
        assert!(check("```console\n$ echo 1\n2\n```").unwrap_err().contains("now prints:\n1"));
        let missing = check("```sh\ntrue\ncat datasets/none.csv | wc\n```");
        assert!(missing.unwrap_err().starts_with("line 1: `cat datasets/none.csv"));
        assert!(check("```sh\ncargo xtask nothing\n```").is_err());
    }
}
