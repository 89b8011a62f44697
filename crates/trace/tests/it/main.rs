//! Tests of the public API, in one binary to keep link times low.

mod captures;
mod damage;
mod files;
mod frames;
mod packets;
mod phases;
mod selection;
mod shaping;
mod support;
mod tables;
