//! The bounds that keep a hostile source from exhausting time, memory or the stack.
//!
//! `docs/opencl-c.md` states them to users.

/// Bytes in all the files that are opened.
pub const SOURCE_BYTES: usize = 16 << 20;
/// Bytes that are read, counting a file each time that it is included.
pub const VISITED_BYTES: usize = 64 << 20;
/// Files open at once.
pub const INCLUDE_DEPTH: usize = 200;
/// Times that a file is entered.
pub const INCLUDES: usize = 50_000;
/// Levels of brackets, of statements and operators, or of macro calls in arguments.
pub const NESTING: usize = 256;
/// Operators, or `else if`, in a row, in a checked function or a source that is loaded at run time.
pub const CHAIN: usize = 10_000;
/// Levels of declarators and of struct definitions, and of types that hold each other.
pub const TYPE_DEPTH: usize = 64;
/// Steps of macro expansion, beyond two for each byte of source. A step is about one token that
/// is read or made, or one byte of a new token.
pub const EXPANSION_STEPS: usize = 24_000_000;
/// Tokens after preprocessing.
pub const TOKENS: usize = 12_000_000;
/// Bytes in those tokens.
pub const TOKEN_BYTES: usize = 48 << 20;
/// Bytes in one name or number.
pub const WORD_BYTES: usize = 1024;
/// Declarations and declared names, beyond one for every four bytes of source.
pub const DECLARATIONS: usize = 200_000;
/// Errors in all kernels together.
pub const ERRORS: usize = 20_000;
/// Bytes in the embedded text.
pub const EMBEDDED_BYTES: usize = 64 << 20;
/// Bytes that are embedded for branches that were not taken. Further files are left out.
pub const UNTAKEN_BYTES: usize = 8 << 20;
/// Bytes in a struct or array.
pub const TYPE_BYTES: u64 = 1 << 30;
/// The greatest alignment, in bytes.
pub const ALIGNMENT: u64 = 1 << 28;
/// Parameters of one kernel.
pub const PARAMETERS: usize = 1024;
/// Errors in bodies that are reported.
pub const BODY_ERRORS: usize = 50;
/// Overloads of one name. With more, calls of it are not understood.
pub const OVERLOADS: usize = 256;
/// Variants of a source that are read, and the tokens in them all.
pub const VARIANTS: usize = 128;
pub const VARIANT_TOKENS: usize = 1 << 20;
