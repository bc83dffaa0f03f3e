//! Builds the stand-in for NVIDIA's driver, for the tests of the search crate and of the program.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// Says that a test cannot run. In CI that is a failure.
pub fn skip(missing: &str) {
    let in_ci = std::env::var("CI").is_ok_and(|value| value == "true");
    assert!(!in_ci, "{missing} is missing");
    // Unlike `eprintln!`, this gets past the test harness.
    _ = writeln!(
        std::io::stderr(),
        "SKIPPED a CUDA test: {missing} is missing"
    );
}

/// Whether a program is installed. If not, the caller must skip.
pub fn has(program: &str) -> bool {
    let found = Command::new(program).arg("--version").output().is_ok();
    if !found {
        skip(program);
    }
    found
}

fn build(search_crate: &Path) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    for folder in ["tests/cuda", "src/proof/cuda/kernel"] {
        let entries = search_crate.join(folder).read_dir().unwrap();
        let mut files: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
        files.sort();
        for file in files {
            std::fs::read(file).unwrap().hash(&mut hasher);
        }
    }
    let name = format!("stand-in-{:016x}", hasher.finish());
    let folder = std::env::current_exe().unwrap().with_file_name(name);
    let library = folder.join("libcuda.so");
    if !library.exists() {
        std::fs::create_dir_all(&folder).unwrap();
        let unfinished = folder.join(std::process::id().to_string());
        let status = Command::new("g++")
            .args("-std=c++17 -O2 -g -shared -fPIC -fvisibility=hidden".split(' '))
            // An index outside one of the kernel's arrays, or too long a shift, ends the process.
            .args([
                "-fsanitize=bounds,shift",
                "-fsanitize-undefined-trap-on-error",
            ])
            // Guards on the stack would take the fibers for an attack.
            .args(["-U_FORTIFY_SOURCE", "-fcf-protection=none", "-o"])
            .args([&unfinished, &search_crate.join("tests/cuda/driver.cpp")])
            .status();
        assert!(status.unwrap().success(), "the stand-in does not compile");
        std::fs::rename(unfinished, library).unwrap();
    }
    folder
}

/// The folder for `LD_LIBRARY_PATH`. If there is none, the caller must skip.
pub fn folder(search_crate: &Path) -> Option<&'static Path> {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    if !cfg!(target_os = "linux") {
        skip("Linux");
        return None;
    }
    has("g++").then(|| FOLDER.get_or_init(|| build(search_crate)).as_path())
}
