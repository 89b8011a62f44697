//! Finds the commands that a page shows.

use std::{iter, ops::Range};

use anyhow::{Context, bail};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

/// A word after a code block's language that keeps its commands from being run.
const NEEDS: [&str; 4] = ["root", "hardware", "network", "minutes"];
const SHELLS: [&str; 4] = ["sh", "bash", "shell", "console"];

#[derive(Debug, Default, PartialEq)]
pub struct Command {
    /// Where its block starts in the page.
    pub line: usize,
    /// As a shell would get it.
    pub text: String,
    pub words: Vec<String>,
    /// What a `console` block shows below it.
    pub output: String,
    /// What its block is marked with.
    marked: Option<String>,
}

impl Command {
    /// Without the variables that are set before it.
    pub fn program_and_arguments(&self) -> Vec<&str> {
        self.words.iter().map(String::as_str).skip_while(|word| word.contains('=')).collect()
    }

    /// Why it cannot be part of a quick test on any machine.
    pub fn needs(&self) -> Option<&str> {
        let has = |names: &[&str]| self.words.iter().any(|word| names.contains(&word.as_str()));
        match self.program_and_arguments()[..] {
            _ if self.marked.is_some() => self.marked.as_deref(),
            _ if has(&["sudo"]) => Some("root"),
            _ if self.words.iter().any(|word| ends_in_pci_address(word)) => Some("hardware"),
            _ if has(&["curl", "wget", "git", "ssh"]) => Some("network"),
            ["cargo", "run", command, ..] if !command.starts_with('-') => None,
            _ if has(&["cargo"]) => Some("minutes"),
            _ => None,
        }
    }

    /// The wall clock makes each run differ.
    pub fn is_deterministic(&self) -> bool {
        let has = |names: &[&str]| self.words.iter().any(|word| names.contains(&word.as_str()));
        let is_timed = has(&["replay"]) && has(&["cpu", "vfio"]);
        !is_timed && !has(&["profile", "doctor"])
    }
}

fn ends_in_pci_address(word: &str) -> bool {
    matches!(word.as_bytes(), [.., bus, b':', _, _, b'.', b'0'..=b'7'] if bus.is_ascii_hexdigit())
}

pub fn commands(page: &str) -> anyhow::Result<Vec<Command>> {
    let (mut events, mut commands) = (Parser::new(page).into_offset_iter(), Vec::new());
    while let Some((event, Range { start, .. })) = events.next() {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event else { continue };
        let (language, mark) = info.split_once(' ').unwrap_or((&info, ""));
        if !SHELLS.contains(&language) {
            continue;
        }
        let line = page[..start].matches('\n').count() + 1;
        if !mark.is_empty() && !NEEDS.contains(&mark) {
            bail!("line {line}: a block may be marked with one of {NEEDS:?}, not `{mark}`");
        }
        let next_text = || match events.next()? {
            (Event::Text(text), _) => Some(text.into_string()),
            _ => None,
        };
        let block: String = iter::from_fn(next_text).collect();
        for command in
            split(&block, language == "console").with_context(|| format!("line {line}"))?
        {
            commands.push(Command {
                line,
                marked: (!mark.is_empty()).then(|| mark.into()),
                ..command
            });
        }
    }
    Ok(commands)
}

/// With prompts, a line that has none is output.
fn split(block: &str, has_prompts: bool) -> anyhow::Result<Vec<Command>> {
    let (mut lines, mut commands) = (block.lines(), Vec::<Command>::new());
    while let Some(line) = lines.next() {
        let Some(first) = line.strip_prefix(if has_prompts { "$ " } else { "" }) else {
            commands.last_mut().context("there is output before any `$ `")?.output +=
                &format!("{line}\n");
            continue;
        };
        let mut text = first.to_owned();
        let mut words = loop {
            match shlex::split(&text) {
                Some(words) => break words,
                None => text += &format!("\n{}", lines.next().context("a command does not end")?),
            }
        };
        // The splitter leaves an empty word where a line is continued.
        words.retain(|word| !word.is_empty());
        if !words.is_empty() {
            commands.push(Command { text, words, ..Command::default() });
        }
    }
    Ok(commands)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_span_lines_and_keep_their_output() {
        let page = "```sh\na \\\n b # c\nd='e\nf'\n```\n```toml\ng\n```\n1. h\n\n   ```console\n   $ i\n   j\n   ```\n";
        let found = commands(page).unwrap();
        let found =
            found.iter().map(|found| (found.line, found.words.join(","), &found.output[..]));
        let wanted = [(1, "a,b".into(), ""), (1, "d=e\nf".into(), ""), (12, "i".into(), "j\n")];
        assert_eq!(Vec::from_iter(found), wanted);
    }

    #[test]
    fn only_commands_with_a_need_are_skipped() {
        for (block, need) in [
            ("sh\nflexmesh stats a.csv", None),
            ("sh\ncargo run replay a.csv", None),
            ("sh\nA=b cargo bench", Some("minutes")),
            ("sh\necho 2 | sudo tee file", Some("root")),
            ("sh\nflexmesh verify --device 01:00.0", Some("hardware")),
            ("sh network\nflexmesh stats a.csv", Some("network")),
        ] {
            assert_eq!(commands(&format!("```{block}\n```")).unwrap()[0].needs(), need, "{block}");
        }
        assert!(commands("```sh slow\nls\n```").is_err());
    }
}
