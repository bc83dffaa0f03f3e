//! Submission packages with NIST's API, as they were written in 1998.
//!
//! Such a package may hold several implementations and programs of its own, have DOS's file names, and take a `long`
//! for 32 bits. It is built from a copy, in which those things are put right.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use gatesmith_sboxes::decode_text;

use super::{Entry, Group, Source, embedded};

/// What a package's sources may include.
const ENDINGS: [&str; 7] = ["c", "h", "dat", "def", "inc", "tab", "tbl"];
const MAX_FILES: usize = 500;
const MAX_DEPTH: usize = 5;
/// What compilers of the time allowed.
const OLD_C: &str = "-w -fcommon -fgnu89-inline -fno-strict-aliasing -std=gnu99 -Wno-implicit-int \
    -Wno-implicit-function-declaration -Wno-int-conversion -Wno-incompatible-pointer-types -Wno-return-type";

/// The text of each file, by its path from `package/`.
type Files = BTreeMap<String, String>;

/// An entry for each file that defines `makeKey`.
pub(super) fn entries(folder: &Path) -> Result<Vec<Entry>> {
    let mut files = Files::new();
    read(folder, "package", MAX_DEPTH, &mut files)?;
    let narrowed: Files = files
        .iter()
        .map(|(path, text)| (path.clone(), with_32_bit_longs(text)))
        .collect();
    let candidates = files
        .iter()
        .filter(|(path, text)| is_c(path) && defines(text, "makeKey"));
    let entries: Vec<_> = candidates
        .map(|(path, _)| {
            let name = format!(
                "reference {}",
                folder.join(&path["package/".len()..]).display()
            );
            let second = || Box::new(entry(format!("{name}, 32-bit long"), path, &narrowed));
            Entry {
                second_try: (narrowed != files).then(second),
                ..entry(name.clone(), path, &files)
            }
        })
        .collect();
    ensure!(
        !entries.is_empty(),
        "no C file in {} defines makeKey; --reference needs a package with NIST's API",
        folder.display()
    );
    Ok(entries)
}

fn read(folder: &Path, inside: &str, depth: usize, files: &mut Files) -> Result<()> {
    let unreadable = |path: &Path| format!("cannot read {}", path.display());
    for item in fs::read_dir(folder)
        .with_context(|| format!("cannot read the folder {}", folder.display()))?
    {
        let item = item.with_context(|| unreadable(folder))?;
        let (path, name) = (item.path(), item.file_name().to_string_lossy().into_owned());
        let ending = path.extension().unwrap_or_default();
        if name.starts_with('.') {
            continue;
        } else if path.is_dir() && depth > 0 {
            read(&path, &format!("{inside}/{name}"), depth - 1, files)?;
        } else if path.is_file()
            && ENDINGS
                .iter()
                .any(|known| ending.eq_ignore_ascii_case(known))
        {
            let bytes = fs::read(&path).with_context(|| unreadable(&path))?;
            // Comments may be in any code page.
            let text =
                decode_text(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into());
            // DOS ended a text with Ctrl-Z.
            files.insert(format!("{inside}/{name}"), text.replace('\x1a', ""));
            ensure!(
                files.len() <= MAX_FILES,
                "more than {MAX_FILES} source files; give --reference one package's folder"
            );
        }
    }
    Ok(())
}

fn is_c(path: &str) -> bool {
    path.to_lowercase().ends_with(".c")
}

fn folder_and_name(path: &str) -> (&str, &str) {
    path.rsplit_once('/').expect("it is inside package/")
}

fn entry(name: String, api: &str, files: &Files) -> Entry {
    let (home, api_name) = folder_and_name(api);
    let mut include_folders = vec![home.to_owned()];
    include_folders.extend(
        files
            .keys()
            .map(|path| folder_and_name(path).0.to_owned())
            .collect::<BTreeSet<_>>(),
    );
    let source = |file: &str, number: usize| {
        let mut flags: Vec<String> = OLD_C.split_whitespace().map(String::from).collect();
        flags.extend([
            format!("-Dmain=package_main_{number}"),
            "-x".into(),
            "c".into(),
        ]);
        Source {
            flags,
            include_folders: include_folders.clone(),
            ..Source::new(file)
        }
    };

    let mut calls = Source {
        preceded_by: Some(api.into()),
        ..source("nist_calls.c", 0)
    };
    let beside = || {
        files
            .iter()
            .filter(|(path, _)| folder_and_name(path).0 == home)
    };
    for structure in ["keyInstance", "cipherInstance"] {
        let fields = beside()
            .chain(files)
            .find_map(|(_, text)| fields_of(text, structure));
        if fields.is_some_and(|fields| tokens(&fields).any(|token| token == "blockLen")) {
            calls
                .flags
                .push(format!("-DBENCH_{structure}_HAS_BLOCK_LENGTH"));
        }
    }
    // The linker takes the first file that has what it needs: for x-api-fast.c, that should be x-core-fast.c.
    let mut others: Vec<_> = beside()
        .filter(|(path, text)| is_c(path) && !defines(text, "makeKey"))
        .collect();
    others.sort_by_key(|(path, _)| {
        let shared = path
            .chars()
            .rev()
            .zip(api_name.chars().rev())
            .take_while(|(a, b)| a == b)
            .count();
        std::cmp::Reverse(shared)
    });

    let mut entry = Entry::new(name, Group::Reference, vec![embedded!("adapters/nist.c")]);
    entry.sources.push(calls);
    entry.spares = others
        .iter()
        .zip(1..)
        .map(|((path, _), number)| source(path, number))
        .collect();
    entry.link_flags.push("-lm".into());
    entry.files.push(embedded!("adapters/nist_calls.c"));
    // AES.H may be included as aes.h. A file's own name comes last, and so is never overwritten.
    for (path, text) in files {
        let (folder, name) = folder_and_name(path);
        entry.files.extend(
            [name.to_lowercase(), name.to_uppercase()]
                .map(|name| (format!("{folder}/{name}"), text.clone())),
        );
    }
    entry.files.extend(files.clone());
    entry
}

/// Cuts C into words and single characters, which together make up the whole text.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let word = rest
            .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .unwrap_or(rest.len());
        let token;
        (token, rest) = rest.split_at(word.max(rest.chars().next()?.len_utf8()));
        Some(token)
    })
}

/// The tokens that are neither space nor comment.
fn code(text: &str) -> Vec<&str> {
    let (mut code, mut rest) = (Vec::new(), text);
    while let Some(token) = tokens(rest).next() {
        let comment = [("/*", "*/"), ("//", "\n")]
            .into_iter()
            .find(|(start, _)| rest.starts_with(start));
        if let Some((_, end)) = comment {
            rest = rest[2..].split_once(end).map_or("", |(_, after)| after);
        } else {
            code.extend((!token.trim().is_empty()).then_some(token));
            rest = &rest[token.len()..];
        }
    }
    code
}

/// Whether the text has a function's body, in the new style or the old, and not just a call or a prototype.
fn defines(text: &str, function: &str) -> bool {
    let code = code(text);
    let is_word = |token: &str| token.starts_with(|c: char| c.is_ascii_alphabetic());
    (0..code.len())
        .filter(|&start| code[start..].starts_with(&[function, "("]))
        .any(|start| {
            let mut depth = 0;
            let mut after = code[start + 1..].iter().skip_while(|&&token| {
                depth += i32::from(token == "(") - i32::from(token == ")");
                depth > 0
            });
            after
                .nth(1)
                .is_some_and(|&next| next == "{" || is_word(next))
        })
}

/// The text between the braces of `typedef struct { ... } name;`.
fn fields_of(text: &str, name: &str) -> Option<String> {
    let code = code(text);
    let end = code.windows(2).position(|pair| pair == ["}", name])?;
    let start = code[..end].iter().rposition(|&token| token == "typedef")?;
    Some(code[start..end].join(" "))
}

/// Turns `long` and `long int` into `int`, and leaves `long long` and `long double` alone.
fn with_32_bit_longs(text: &str) -> String {
    let mut tokens: Vec<_> = tokens(text).collect();
    let solid: Vec<_> = tokens
        .iter()
        .copied()
        .enumerate()
        .filter(|(_, token)| !token.trim().is_empty())
        .collect();
    for (position, &(place, token)) in solid.iter().enumerate() {
        let neighbours = [position.wrapping_sub(1), position + 1]
            .map(|other| solid.get(other).map(|&(_, token)| token));
        if token == "long"
            && !neighbours.contains(&Some("long"))
            && !neighbours.contains(&Some("double"))
        {
            let has_int = neighbours.contains(&Some("int"))
                || solid
                    .get(position + 2)
                    .is_some_and(|&(_, last)| last == "int" && neighbours[1] == Some("unsigned"));
            tokens[place] = if has_int { "" } else { "int" };
        }
    }
    tokens.concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_definition_is_told_from_a_call_a_prototype_and_a_comment() {
        for text in [
            "int makeKey(k *a, f(b))\r\n\t{",
            "makeKey (a, b) /* old */ int a, b; {",
            "int\nmakeKey(void) // x\n{",
        ] {
            assert!(defines(text, "makeKey"), "{text}");
        }
        for text in [
            "int makeKey(int a);",
            "if (makeKey(a) != TRUE) {",
            "if (makeKey(a)) {",
            "/* makeKey() does */",
            "remakeKey() {",
            "makeKey(",
        ] {
            assert!(!defines(text, "makeKey"), "{text}");
        }
    }

    #[test]
    fn only_plain_longs_are_narrowed() {
        assert_eq!(
            with_32_bit_longs(
                "unsigned long a; long int b; long long c; long double longer; long unsigned int d; é(long)"
            ),
            "unsigned int a;  int b; long long c; long double longer;  unsigned int d; é(int)"
        );
    }
}
