//! The wire protocol: `transport` frames messages, `rpc` reads and writes JSON-RPC, and `capabilities` holds what
//! client and server agree on at the start.

pub mod capabilities;
pub mod rpc;
pub mod transport;

pub use capabilities::Capabilities;
