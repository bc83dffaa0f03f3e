//! Lists the catalogue's files, so that adding one to the folder embeds it.

use std::{env, error::Error, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=catalogue");
    let folder = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("catalogue");
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, path) = (entry.file_name(), entry.path());
        if path
            .extension()
            .is_some_and(|extension| extension == "json")
        {
            entries.push(format!("({name:?}, include_str!({path:?}))"));
        }
    }
    entries.sort();
    let list = PathBuf::from(env::var("OUT_DIR")?).join("catalogue_files.rs");
    Ok(fs::write(list, format!("&[{}]", entries.join(",")))?)
}
