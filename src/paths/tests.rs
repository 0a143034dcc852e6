//! Against naive fixpoints, and the direct meaning of LTL on lassos.
