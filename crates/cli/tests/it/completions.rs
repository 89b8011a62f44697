//! `flexmesh completions`

use std::process::Command;

use crate::support::Folder;

#[test]
fn bash_completes_commands_options_and_values() {
    let folder = Folder::new();
    let script = folder.run("completions bash").stdout;
    for (typed, offered) in [
        (["flexmesh", "rep"].as_slice(), "replay"),
        (&["flexmesh", "replay", "--poli"], "--policy"),
        (&["flexmesh", "verify", "--backend", "v"], "vfio"),
    ] {
        let [.., previous, word] = typed else { unreachable!() };
        let (words, last) = (typed.join(" "), typed.len() - 1);
        let ask = format!(
            "{script}\nCOMP_WORDS=({words}) COMP_CWORD={last}\n\
             _flexmesh flexmesh {word} {previous}\necho ${{COMPREPLY[@]}}"
        );
        let answer = Command::new("bash").args(["-c", &ask]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&answer.stdout).trim(), offered);
    }
}

#[test]
fn other_shells_get_a_script_and_an_unknown_one_is_wrong_usage() {
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        assert!(Folder::new().run(&format!("completions {shell}")).stdout.contains("replay"));
    }
    assert_eq!(Folder::new().run("completions csh").status, 2);
}
