//! Each format and each kind of quirk, through the public interface.

mod combined;
mod damage;
mod json;
mod layouts;
mod mutation;
mod proxies;
mod read;
mod recordings;
mod w3c;
mod wrappers;
