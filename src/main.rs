//! The `gatesmith` command.

fn main() {}
