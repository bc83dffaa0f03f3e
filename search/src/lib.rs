//! Engines that find S-box circuits or rule them out.
