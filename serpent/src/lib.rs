//! The Serpent cipher and its library generator.
