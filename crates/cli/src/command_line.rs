//! Commands as a POSIX shell takes them.

use std::{borrow::Cow, env};

use clap::{CommandFactory, parser::ValueSource};
use itertools::Itertools;

/// The command that is running.
pub fn as_typed() -> String {
    of(env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()))
}

/// `flexmesh` with these words.
pub fn of(words: impl IntoIterator<Item = String>) -> String {
    format!("flexmesh {}", words.into_iter().map(|word| quoted(&word).into_owned()).join(" "))
}

/// The words for an option and its value, which may look like an option itself.
pub fn option(name: &str, value: impl ToString) -> Vec<String> {
    match value.to_string() {
        value if value.starts_with('-') => vec![format!("--{name}={value}")],
        value => vec![format!("--{name}"), value],
    }
}

/// Those options of the running command that belong to `Group`, as the user spelt their values.
pub fn options_given<Group: clap::Args>() -> Vec<String> {
    let all = crate::Command::command().get_matches();
    let (_, given) = all.subcommand().expect("a command is running");
    let group = Group::augment_args(clap::Command::default());
    let words = |argument: &clap::Arg| {
        let (id, name) = (argument.get_id().as_str(), argument.get_long()?);
        let uses = given.get_raw_occurrences(id)?;
        let values = uses.map(|values| values.map(|value| value.to_string_lossy()).join(","));
        (given.value_source(id) == Some(ValueSource::CommandLine))
            .then(|| values.flat_map(|value| option(name, value)).collect_vec())
    };
    group.get_arguments().filter_map(words).flatten().collect()
}

fn quoted(word: &str) -> Cow<'_, str> {
    // A comma means nothing to a shell outside braces, and lists read better without quotes.
    let is_list = word.contains(',') && word.split(',').all(|part| quoted(part) == part);
    if is_list { word.into() } else { shlex::try_quote(word).unwrap_or("''".into()) }
}
