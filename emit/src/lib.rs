//! A straight-line IR, its scheduler and its back ends.
