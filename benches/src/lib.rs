//! Benchmarks of gatesmith's engines.
