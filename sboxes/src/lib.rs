//! 4-bit S-boxes, verified circuits, result documents and the catalogue.
