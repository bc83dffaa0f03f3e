//! Completions go through their shells, and man pages through mandoc.

mod support;

use support::{Scratch, outside};

#[test]
fn shells_complete_commands_options_and_languages() {
    let scratch = Scratch::new();
    for shell in ["bash", "fish", "zsh"] {
        scratch.write(shell, &scratch.run(&format!("completions {shell}")));
    }
    if let Some(bash) = outside::tool("bash") {
        let script = "source ./bash; COMP_WORDS=(gatesmith emit --lang thu); COMP_CWORD=3; _gatesmith gatesmith thu --lang; echo $COMPREPLY";
        assert_eq!(scratch.output(bash, &format!("-c '{script}'")), "thumb2\n");
    }
    if let Some(fish) = outside::tool("fish") {
        let script =
            r#"source ./fish; complete -C "gatesmith pare"; complete -C "gatesmith prove --up""#;
        let offers = scratch.output(fish, &format!("--no-config -c '{script}'"));
        assert!(
            offers.starts_with("pareto\t") && offers.contains("\n--up-to\t"),
            "{offers}"
        );
    }
    if let Some(zsh) = outside::tool("zsh") {
        let script = "autoload compinit; compinit -u -D; source ./zsh; echo $_comps[gatesmith]";
        assert_eq!(
            scratch.output(zsh, &format!("-f -c '{script}'")),
            "_gatesmith\n"
        );
    }
    scratch.ends("completions csh", 2, "bash");
}

#[test]
fn every_command_has_a_man_page() {
    let scratch = Scratch::new();
    scratch.run("man -o man/man1");
    assert_eq!(scratch.read("man/man1/gatesmith.1"), scratch.run("man"));
    assert_eq!(
        scratch.read("man/man1/gatesmith-prove.1"),
        scratch.run("man prove")
    );
    scratch.ends("man prov", 2, "\"prov\" is not a command");
    let Some(mandoc) = outside::tool("mandoc") else {
        return;
    };
    let main = scratch.output(mandoc, "-W error -T utf8 man/man1/gatesmith.1");
    assert!(
        main.contains("Exit status: 0 done") && main.contains("gatesmith-emit(1)"),
        "{main}"
    );
    for page in main.split_whitespace().filter_map(|word| {
        word.strip_suffix("(1)")
            .filter(|page| page.starts_with("gatesmith-"))
    }) {
        let text = scratch.output(
            outside::tool("mandoc").unwrap(),
            &format!("-W error -T utf8 man/man1/{page}.1"),
        );
        assert!(
            page != "gatesmith-search"
                || text.contains("gatesmith search serpent --fresh -o serpent.json\n"),
            "{text}"
        );
    }
}
