//! Real kernels on a real driver.

mod arguments;
mod assertions;
mod build_errors;
mod checked;
mod conditions;
mod defines;
mod events;
mod forms;
mod generics;
mod grids;
mod host_memory;
mod images;
mod lifetimes;
mod limits;
mod memory;
mod model;
mod names;
mod raw;
mod split;
mod structs_derived;
mod structs_generated;
mod threads;
mod transfers;
mod vectors;
