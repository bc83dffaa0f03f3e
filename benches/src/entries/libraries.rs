//! The installed libraries.

use std::process::Command;

use rayon::prelude::*;

use super::{Entry, Group, embedded};
use crate::compiler::Compiler;
use crate::report::Excluded;

struct Library {
    name: &'static str,
    /// On Debian and Ubuntu.
    package: &'static str,
    header: &'static str,
    /// Its name for pkg-config.
    module: &'static str,
    /// Its flags for compiling and for linking, where pkg-config does not know it.
    usual_flags: [&'static str; 2],
    adapter: (String, String),
}

fn libraries() -> [Library; 6] {
    let library = |name, package, header, module, usual_flags, adapter| Library {
        name,
        package,
        header,
        module,
        usual_flags,
        adapter,
    };
    [
        library(
            "Crypto++",
            "libcrypto++-dev",
            "cryptopp/config.h",
            "libcrypto++",
            ["", "-lcryptopp"],
            embedded!("libraries/cryptopp.cpp"),
        ),
        library(
            "libgcrypt",
            "libgcrypt20-dev",
            "gcrypt.h",
            "libgcrypt",
            ["", "-lgcrypt"],
            embedded!("libraries/gcrypt.c"),
        ),
        library(
            "Botan",
            "libbotan-2-dev",
            "botan/build.h",
            "botan-2",
            ["-I/usr/include/botan-2", "-lbotan-2"],
            embedded!("libraries/botan.cpp"),
        ),
        library(
            "Nettle",
            "nettle-dev",
            "nettle/nettle-meta.h",
            "nettle",
            ["", "-lnettle"],
            embedded!("libraries/nettle.c"),
        ),
        library(
            "LibTomCrypt",
            "libtomcrypt-dev",
            "tomcrypt.h",
            "libtomcrypt",
            ["", "-ltomcrypt"],
            embedded!("libraries/tomcrypt.c"),
        ),
        library(
            "libmcrypt",
            "libmcrypt-dev",
            "mcrypt.h",
            "libmcrypt",
            ["", "-lmcrypt"],
            embedded!("libraries/mcrypt.c"),
        ),
    ]
}

/// Each library's entry, or what to install for it.
pub(super) fn entries(compiler: &Compiler) -> Vec<Result<Entry, Excluded>> {
    libraries()
        .into_par_iter()
        .map(|library| library.entry(compiler))
        .collect()
}

impl Library {
    fn flags(&self, question: &str, usual: &str) -> Vec<String> {
        let output = Command::new("pkg-config")
            .args([question, self.module])
            .output()
            .ok();
        let answer = output
            .filter(|output| output.status.success())
            .and_then(|output| String::from_utf8(output.stdout).ok());
        shlex::split(answer.as_deref().unwrap_or(usual)).unwrap_or_default()
    }

    fn entry(self, compiler: &Compiler) -> Result<Entry, Excluded> {
        let in_cpp = self.adapter.0.ends_with(".cpp");
        let flags = self.flags("--cflags", self.usual_flags[0]);
        if !compiler.finds(self.header, if in_cpp { "c++" } else { "c" }, &flags) {
            let lacks_cpp = in_cpp && !compiler.finds("string", "c++", &[]);
            let packages = self.package.to_owned() + if lacks_cpp { " and g++" } else { "" };
            return Err(Excluded::missing(self.name, &packages));
        }
        let mut link_flags = self.flags("--libs", self.usual_flags[1]);
        link_flags.extend(in_cpp.then(|| {
            if cfg!(target_os = "macos") {
                "-lc++"
            } else {
                "-lstdc++"
            }
            .into()
        }));
        let mut entry = Entry::new(self.name, Group::Libraries, vec![self.adapter]);
        entry.sources[0].flags = flags;
        Ok(Entry {
            link_flags,
            without_hardware: (self.module == "nettle").then_some(("NETTLE_FAT_OVERRIDE", "none")),
            ..entry
        })
    }
}
