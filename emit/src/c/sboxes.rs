//! S-box circuits as a C header.

use gatesmith_sboxes::Verified;

use crate::lang::{Language, Options};

/// A header with one function for each labelled circuit. It opens with `command`, the one that makes it.
///
/// A function is named `sbox_` and its label, with underscores for all but letters and digits. A name that is taken gets
/// `__2`, `__3` and so on. [`crate::lang`] has other forms and languages.
pub fn sbox_functions(circuits: &[(String, &Verified)], command: &str) -> String {
    let options = Options {
        command: command.into(),
        ..Options::default()
    };
    let c = Language::named("c").expect("C is a language");
    c.print(circuits, &options)
        .expect("the default options suit every circuit")
        .text
}
