//! The browser in which the tests open the pages of `--html`.

use xshell::{Shell, cmd};

/// Installs Debian's Chromium if there is none and this user may. Otherwise those tests skip.
pub fn provide(shell: &Shell) {
    let program = shell.var_os("CHROMIUM").unwrap_or_else(|| "chromium".into());
    if cmd!(shell, "{program} --version").ignore_stderr().read().is_ok() {
        return;
    }
    let is_root = cmd!(shell, "id -u").read().is_ok_and(|user| user == "0");
    let install = || {
        cmd!(shell, "apt-get update -qq").run()?;
        cmd!(shell, "apt-get install -qq --no-install-recommends chromium fonts-liberation")
            .env("DEBIAN_FRONTEND", "noninteractive")
            .run()
    };
    if !is_root || install().is_err() {
        eprintln!(
            "skipped: the pages' tests in a browser; install chromium, or name it in CHROMIUM"
        );
    }
}
