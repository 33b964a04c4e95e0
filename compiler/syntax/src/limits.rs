//! These limits keep a hostile source from exhausting time, memory or the stack.
//!
//! `docs/internals/reader.md` lists them.

/// The most bytes that all opened files may hold together.
pub const SOURCE_BYTES: usize = 16 << 20;
/// The most bytes that the preprocessor may read, counting a file each time that it is included.
pub const VISITED_BYTES: usize = 64 << 20;
/// The greatest depth to which `#include` may nest.
pub const INCLUDE_DEPTH: usize = 200;
/// The most times that the preprocessor may enter a file, over all files.
pub const INCLUDES: usize = 50_000;
/// The greatest depth to which brackets, statements and operators, or macro calls in arguments may
/// nest.
pub const NESTING: usize = 256;
/// The most operators, or `else if`s, that may follow each other in a function whose memory
/// accesses clbind checks, or in a source that is loaded at run time.
pub const CHAIN: usize = 10_000;
/// The greatest depth to which declarators, struct definitions, and types that hold each other may
/// nest.
pub const TYPE_DEPTH: usize = 64;
/// The most steps that macro expansion may take, beyond two for each byte of source. A step is
/// about one token that is read or made, or one byte of a new token.
pub const EXPANSION_STEPS: usize = 24_000_000;
/// The most tokens that a source may have after preprocessing.
pub const TOKENS: usize = 12_000_000;
/// The most bytes that a source's tokens may hold together after preprocessing.
pub const TOKEN_BYTES: usize = 48 << 20;
/// The most bytes that one name or number may have.
pub const WORD_BYTES: usize = 1024;
/// The most declarations and declared names that a source may have, beyond one for every four of
/// its bytes.
pub const DECLARATIONS: usize = 200_000;
/// The most errors that all kernels of a source may have together.
pub const ERRORS: usize = 20_000;
/// The most bytes that the text for the driver may have, with all includes inserted.
pub const EMBEDDED_BYTES: usize = 64 << 20;
/// The most bytes that are embedded for `#include`s in branches that the preprocessor did not take.
/// Further files are left out.
pub const UNTAKEN_BYTES: usize = 8 << 20;
/// The most bytes that a struct or an array may have.
pub const TYPE_BYTES: u64 = 1 << 30;
/// The greatest alignment that an attribute may ask for, in bytes.
pub const ALIGNMENT: u64 = 1 << 28;
/// The most parameters that one kernel may have.
pub const PARAMETERS: usize = 1024;
/// The most errors in function bodies that are reported.
pub const BODY_ERRORS: usize = 50;
/// The most overloads that one function name may have. Calls of a name that has more are not
/// analysed.
pub const OVERLOADS: usize = 256;
/// The most variants of a source that are read. A variant is the source with one type chosen for
/// each generic, and one outcome for each `#if` that depends on the device.
pub const VARIANTS: usize = 128;
/// The most tokens that the variants of a source may have together, not counting two variants that
/// are always allowed. A variant is the source with one type chosen for each generic, and one
/// outcome for each `#if` that depends on the device.
pub const VARIANT_TOKENS: usize = 1 << 20;
