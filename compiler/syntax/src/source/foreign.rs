//! This module recognizes files that are not OpenCL C, so that an error can say what they are.

use super::{File, Sources};
use crate::error::{Result, fail};
use crate::lex::{Kind, Token, flag, symbol};

/// The advice for a file that was compiled from OpenCL C.
const USE_SOURCE: &str = "give the OpenCL C source that it was made from";
/// The advice for a kernel that is held in a string literal.
const UNWRAP: &str = "put the OpenCL C in a file of its own, without the quotes and the wrapping";

/// Fails for a file whose first bytes show that it is not text.
pub(super) fn refuse_binary(name: &str, bytes: &[u8], at: Token) -> Result<()> {
    let (what, help) = match bytes {
        [3, 2, 0x23, 7, ..] | [7, 0x23, 2, 3, ..] => ("a SPIR-V module", USE_SOURCE),
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => {
            ("LLVM or SPIR bitcode", USE_SOURCE)
        }
        [0x7f, b'E', b'L', b'F', ..]
        | [0xcf, 0xfa, 0xed, 0xfe, ..]
        | [b'p', b'o', b'c', b'l', b'b', b'i', b'n', 0, ..] => ("a compiled program", USE_SOURCE),
        [0x1f, 0x8b, ..]
        | [b'P', b'K', 3, 4, ..]
        | [0xfd, b'7', b'z', ..]
        | [0x28, 0xb5, 0x2f, 0xfd, ..] => (
            "a compressed archive",
            "unpack it, and give the OpenCL C file",
        ),
        _ => return Ok(()),
    };
    fail(at, format!("`{name}` is {what}, not OpenCL C"), help)
}

/// The signs of other languages and formats. Each entry has a text to look for, the kind of file
/// that it shows, and the advice.
const MARKS: [(&str, &str, &str); 10] = [
    ("OpCapability ", "SPIR-V assembly", USE_SOURCE),
    ("target triple", "LLVM assembly", USE_SOURCE),
    (".address_size ", "PTX", USE_SOURCE),
    (
        "git-lfs",
        "a Git LFS pointer",
        "fetch the real file with `git lfs pull`",
    ),
    ("<html", "a web page", "download the raw file"),
    (
        "__global__",
        "CUDA or HIP",
        "port it: `__global__` becomes `kernel`, and pointers need `global`",
    ),
    (
        "gl_GlobalInvocationID",
        "a GLSL shader",
        "port it to OpenCL C",
    ),
    ("@compute", "a WGSL shader", "port it to OpenCL C"),
    ("[numthreads", "an HLSL shader", "port it to OpenCL C"),
    (
        "kernel void ",
        "C or C++ that holds a kernel in a string literal",
        UNWRAP,
    ),
];

impl Sources<'_> {
    /// Fails if one of the `inputs` looks like something other than OpenCL C. It is called only
    /// when they gave no kernel.
    pub fn refuse_foreign(&self, inputs: &[usize]) -> Result<()> {
        for file in inputs.iter().map(|&input| &self.files[input]) {
            if let Some((what, help)) = self.kind_of(file) {
                let message = format!("`{}` is {what}, not OpenCL C", file.name);
                return fail(Token::END, message, help);
            }
        }
        Ok(())
    }

    /// Returns what kind of file this is and the advice for it, if it does not look like OpenCL C.
    fn kind_of(&self, file: &File) -> Option<(&'static str, &'static str)> {
        let tokens = &file.lexed.tokens;
        let is_raw_string = |pair: &[Token]| {
            let is_joined = pair[1].flags & flag::SPACED == 0 && pair[1].kind != Kind::Punctuator;
            is_joined && self.text(pair[0]) == "R" && self.text(pair[1]).starts_with('"')
        };
        let is_kernel =
            |token: &Token| matches!(token.symbol, symbol::KERNEL | symbol::RESERVED_KERNEL);
        let before_kernels = tokens.split(is_kernel).next().unwrap_or_default();
        if before_kernels.windows(2).any(is_raw_string) {
            return Some((
                "a C++ raw string literal",
                "give a copy without the `R\"(` and the `)\"`, which a build script can write to `$OUT_DIR/`",
            ));
        }
        if file.text.contains("<metal_stdlib>") {
            return Some(("Metal", "port it to OpenCL C"));
        }
        let is_in_code = |mark: &str| {
            let comments = &file.lexed.comments;
            let is_commented = |at| {
                comments
                    .get(comments.partition_point(|c| c.end <= at))
                    .is_some_and(|c| c.start <= at)
            };
            file.text
                .match_indices(mark)
                .any(|(at, _)| mark == "git-lfs" || !is_commented(at))
        };
        let has_kernel =
            before_kernels.len() < tokens.len() && !file.text.trim_start().starts_with('<');
        let mut marks = MARKS.iter().filter(|_| !has_kernel);
        marks
            .find(|mark| is_in_code(mark.0))
            .map(|mark| (mark.1, mark.2))
    }
}
