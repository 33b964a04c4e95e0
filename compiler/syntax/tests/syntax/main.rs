//! The tests of `clbind-syntax`, one module a topic. Some need clang 14 or later.

mod bodies;
mod clang;
mod comments;
mod declarations;
mod diagnostics;
mod embedding;
mod encodings;
mod folder;
mod foreign;
mod groups;
mod includes;
mod layouts;
mod limits;
mod macros;
mod names;
mod open_names;
mod printer;
mod random_expressions;
mod random_layouts;
mod random_macros;
mod reading;
mod typos;
mod unbindable;
