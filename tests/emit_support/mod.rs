//! Runs the binary in a scratch folder, for the tests of `emit`, `serpent` and `schedule`.
#![allow(dead_code, reason = "each test program uses its own part")]

#[path = "../../emit/tests/support/outside.rs"]
pub mod outside;

use std::process::Command;

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// What another program prints when run here. It must succeed.
    pub fn output(&self, mut command: Command, arguments: &str) -> String {
        outside::output(
            command
                .current_dir(&self.0)
                .args(shlex::split(arguments).unwrap()),
        )
    }

    /// What gatesmith prints. It must succeed.
    pub fn run(&self, arguments: &str) -> String {
        self.output(Command::new(env!("CARGO_BIN_EXE_gatesmith")), arguments)
    }

    /// Asserts the exit status, and that standard error holds `message`.
    pub fn ends(&self, arguments: &str, status: i32, message: &str) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gatesmith"));
        let output = command
            .current_dir(&self.0)
            .args(shlex::split(arguments).unwrap())
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && errors.contains(message),
            "{arguments}: {}\n{errors}",
            output.status
        );
    }
}
